"""The `adequa` command."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "evaluation_site.settings"
    execute_from_command_line(["adequa", *sys.argv[1:]])
