from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotations.services.events import log
from evaluation_site.management.base import AdequaCommand
from inference.files import write_whole


class Command(AdequaCommand):
    help = "Write a study's report."
    needs_database = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            metavar="FILE",
            help=".html, .pdf, .tex, .xlsx, .md, .json or .txt; .svg or .charts.pdf for the charts; "
            ".csv for each task's labels; .zip for the bundle (default: print it)",
        )

    def handle(self, *, slug: str, output: Path | None, **_: Any) -> None:
        from analytics.rendering import report_format
        from analytics.reports.files import report_file

        study = self.study(slug)
        if output:
            suffix = output.suffix.lower()[1:]
            extension = suffix if suffix in ("zip", "csv") else report_format(output.name)
            write_whole(output, report_file(study, extension))
        else:
            self.stdout.write(report_file(study, "txt").decode())
        log(study, None, "exported", output.name if output else "report")
