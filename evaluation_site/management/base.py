"""What all of Adequa's commands share."""

import json
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from annotations.errors import InputError
from inference.errors import ModelError


class AdequaCommand(BaseCommand):
    """Turns an error that the user can put right into one plain message and a non-zero exit status."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (InputError, ModelError) as error:
            raise CommandError(str(error)) from error
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from error

    def add_json_option(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")

    def print_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, allow_nan=False))

    def say(self, message: str) -> None:
        """Progress and remarks go to standard error, so that standard output holds the result alone."""
        self.stderr.write(message, style_func=str)
