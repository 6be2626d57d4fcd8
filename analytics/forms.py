import csv
from typing import Any

from django import forms

from analytics.review import Filters
from annotations.forms.base import Form, UploadField
from annotations.models import Study
from annotations.questions import Choice


class FilterForm(Form):
    search = forms.CharField(required=False, max_length=200)
    system = forms.ChoiceField(required=False)
    label = forms.ChoiceField(label="Majority", required=False)
    only = forms.ChoiceField(label="Show", required=False)
    page = forms.IntegerField(required=False, min_value=1, max_value=10**7)

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        question, baseline = study.definition.questions[0], study.definition.analysis.baseline
        only = [("no-majority", "No majority"), ("flagged", "Flagged by a rater")]
        if baseline in study.systems and not question.compares:
            only.insert(1, ("worse", f"Worse than {baseline}"))
        choices = {
            "system": [(system, system) for system in study.named_systems],
            "label": [(label, label) for label in question.labels] if isinstance(question, Choice) else [],
            "only": only,
        }
        for name, options in choices.items():
            self.fields[name].choices = [("", "All"), *options]  # type: ignore[attr-defined]

    def filters(self) -> Filters:
        return Filters(**{name: value for name, value in self.cleaned_data.items() if name != "page"})


class SettleForm(Form):
    question = forms.CharField()
    label = forms.CharField()
    note = forms.CharField(max_length=5000)


class JudgmentsFileForm(Form):
    data = UploadField(  # type: ignore[assignment]
        label="File of judgments",
        accept=".csv,.tsv,.txt,.xlsx,.json,.jsonl,.zip",
        help_text="A table, or an export of Mechanical Turk, Appen, Toloka, Label Studio or Adequa.",
    )


class ReadingForm(Form):
    """The options of `adequa agreement`."""

    item = forms.CharField(
        label="Item (--item)", required=False, help_text="What was judged. Commas join columns."
    )
    rater = forms.CharField(label="Rater (--rater)", required=False, help_text="Who judged it.")
    label = forms.CharField(
        label="Label (--label)", required=False, help_text="The answer. Commas list several."
    )
    system = forms.CharField(label="System (--system)", required=False, help_text="Whose output it was.")
    question = forms.CharField(
        label="Question (--question)", required=False, help_text="The criterion of each row."
    )
    gold = forms.CharField(label="Gold (--gold)", required=False, help_text="The right answer.")
    order = forms.CharField(
        label="Order (--order)",
        required=False,
        help_text="The labels from low to high, with commas. This adds ordinal alpha.",
    )
    missing = forms.CharField(
        label="Missing (--missing)", required=False, help_text="Labels that mean no judgment."
    )
    layout = forms.ChoiceField(
        label="Layout (--layout)",
        required=False,
        choices=[("", "Find out"), *((name, name) for name in ("long", "rater-columns", "rater-rows"))],
    )
    no_header = forms.BooleanField(label="No header: number the columns from 1", required=False)

    def options(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        for name in given.keys() & {"item", "label", "order", "missing"}:
            given[name] = split_list(given[name])
        return {"header": not given.pop("no_header", False), **given}


def split_list(text: str) -> list[str]:
    """Quotes keep a comma inside an item."""
    return [part.strip() for part in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))]
