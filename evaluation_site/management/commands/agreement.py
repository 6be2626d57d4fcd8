import gc
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotations.errors import InputError
from evaluation_site.management.base import AdequaCommand
from evaluation_site.management.progress import ticking
from inference.files import write_whole


class Command(AdequaCommand):
    help = "Report agreement and compare systems from a file of judgments or a bundle, with no server."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", type=Path, metavar="FILE", help="CSV, TSV, XLSX, JSON, JSON Lines or a bundle"
        )
        columns = parser.add_argument_group("columns, where their names do not tell").add_argument
        columns("--item", metavar="COL", action="append", help="what was judged; repeat for a compound item")
        columns("--rater", metavar="COL", help="who judged it")
        columns("--label", metavar="COL", action="append", help="the answer; repeat for several questions")
        columns("--system", metavar="COL", help="whose output it was")
        columns("--question", metavar="COL", help="the criterion, where rows have different ones")
        columns("--gold", metavar="COL", help="the right answer, for the raters' accuracy")
        columns(
            "--layout",
            choices=["long", "rater-columns", "rater-rows"],
            help="a row for each judgment, item or rater (default: by the columns)",
        )
        columns("--no-header", dest="header", action="store_false", help="number the columns from 1")
        labels = parser.add_argument_group("labels and analysis").add_argument
        labels(
            "--order", metavar="LOW,…,HIGH", help="every label, in order; write --order=-1,0,1 for negatives"
        )
        labels("--scale", choices=["nominal", "ordinal", "interval"], help="default: by the labels")
        labels("--missing", metavar="LABEL", action="append", help="a label that means no judgment")
        labels("--baseline", metavar="SYSTEM", help="the system to compare each of the others with")
        labels("--seed", type=int, help="recorded in the signature")
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            metavar="FILE",
            help="write the report as .html, .pdf, .tex, .xlsx, .md, .json or .txt, "
            "its charts as .svg or .charts.pdf, or each task's labels as .csv",
        )
        self.add_json_option(parser)

    def run_from_argv(self, argv: list[str]) -> None:
        # Collecting garbage as often as usual, and again at exit, would add a tenth to the time.
        gc.set_threshold(200_000)
        super().run_from_argv(argv)
        gc.freeze()

    def handle(self, *, file: Path, output: Path | None, json: bool, **given: Any) -> None:
        from analytics.judgment_files import ReadOptions, report_on_file, task_table_of_file
        from analytics.rendering import render_report, report_format
        from annotations.tables.table import MAX_BYTES

        of_tasks = output and output.suffix.lower() == ".csv"
        extension = report_format(output.name) if output and not of_tasks else "txt"
        if output and output.exists() and output.samefile(file):
            raise InputError(f"{output} is the file of judgments. Choose another name for the report.")
        options = ReadOptions(
            **{f.name: given[f.name] for f in fields(ReadOptions) if given[f.name] is not None}
        )
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        with ticking("Analysing"):
            report = report_on_file(str(file), data, options)
        if output or json:
            self.say("\n".join(report.get("reading", ["The report was computed again from the bundle."])))
        if output:
            content = (
                task_table_of_file(str(file), data, options) if of_tasks else render_report(report, extension)
            )
            write_whole(output, content)
        if json:
            self.print_json(report)
        elif not output:
            encoding = getattr(self.stdout, "encoding", None) or "utf-8"
            self.stdout.write(
                render_report(report, "txt").decode().encode(encoding, "replace").decode(encoding)
            )
