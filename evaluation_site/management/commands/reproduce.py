from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from django.core.management import CommandParser

from annotations.errors import InputError
from evaluation_site.management.corpus import ModelCommand
from inference.systems import choose_device

OTHER_EXPERIMENTS = {
    "warrants": "inference.warrants.reproduce:reproduce",
    "stance": "inference.conclusions.reproduce:reproduce",
}
TARGET_OPTIONS = ("essays", "references", "vectors", "tagger", "shipped", "seed")


class Command(ModelCommand):
    help = "Trains and tests a paper's systems, and writes its tables with our figures. It can resume."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("what", choices=("targets", *OTHER_EXPERIMENTS))
        parser.add_argument("corpora", type=Path, help="the folder that holds the unzipped corpora")
        parser.add_argument(
            "-o", "--output", type=Path, help="the folder for the results (default: reproduced-WHAT)"
        )
        targets = parser.add_argument_group("for targets")
        targets.add_argument(
            "--essays", type=Path, help="the essay corpus: its folder or brat-project-final.zip"
        )
        targets.add_argument(
            "--references", type=Path, help="a CSV of claim_id and target, in place of tagged conclusions"
        )
        targets.add_argument(
            "--vectors", type=Path, help="word vectors in text form, for average and embedding"
        )
        targets.add_argument("--tagger", choices=("transformer", "bilstm-crf"), help="default: transformer")
        targets.add_argument(
            "--shipped", action="store_true", help="test the shipped models, and train nothing"
        )
        super().add_arguments(parser)

    def handle(self, *, what: str, corpora: Path, output: Path | None, **options: Any) -> None:
        device, output = choose_device(options["device"]), output or Path(f"reproduced-{what}")
        given = {name: options[name] for name in TARGET_OPTIONS if options[name]}
        if what == "targets":
            from inference.reproduction.run import Plan, reproduce

            tables = reproduce(Plan(corpora, **given), output, device=device, say=self.say)
        elif given:
            raise InputError(f"--{min(given)} goes with `reproduce targets` alone.")
        else:
            tables = resolve_name(OTHER_EXPERIMENTS[what])(corpora, output, device=device)
        self.stdout.write(tables.read_text(encoding="utf-8"))
        self.say(f"The results are in {output}.")
