import os
import sys
from typing import Any

from django.core.management import CommandParser
from django.db import connection

from annotations.forms.base import MAX_UPLOAD_BYTES
from evaluation_site import launcher
from evaluation_site.management.base import AdequaCommand

THREADS = 8


class Command(AdequaCommand):
    help = "Run the web server alone."
    needs_database = True

    def add_arguments(self, parser: CommandParser) -> None:
        launcher.add_address_options(parser)
        parser.add_argument("--processes", type=int, default=1, help="more than one runs gunicorn (default: 1)")

    def handle(self, *, host: str, port: int, processes: int, **_: Any) -> None:
        connection.close()
        listen = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        if processes > 1:
            options = ["--bind", listen, "--workers", str(processes), "--threads", str(THREADS)]
            os.execv(sys.executable, [sys.executable, "-P", "-m", "gunicorn", *options, "evaluation_site.wsgi"])
        import waitress

        from evaluation_site.wsgi import application

        launcher.follow_launcher()
        waitress.serve(
            application,
            listen=listen,
            threads=THREADS,
            connection_limit=900,
            asyncore_use_poll=True,
            max_request_body_size=MAX_UPLOAD_BYTES + 2_000_000,
            # throttle.client_network decides whether to believe X-Forwarded-For.
            clear_untrusted_proxy_headers=False,
        )
