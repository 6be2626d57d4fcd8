from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from annotations.errors import InputError
from annotations.models import Upload

MAX_UPLOAD_BYTES = 200_000_000
TABLES = ".csv,.tsv,.txt,.xlsx,.json,.jsonl"


class Renderer(TemplatesSetting):
    form_template_name = "partials/form.html"
    field_template_name = "partials/field.html"


class Form(forms.Form):
    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Puts a service's refusal next to the field that it is about."""
        try:
            yield
        except InputError as error:
            field = (error.field or "").partition(".")[0]
            if field in self.fields:
                self.add_error(field, str(error).removeprefix(f"{field}: "))
            else:
                self.add_error(None, str(error))


class UploadField(forms.FileField):
    """Gives an unsaved Upload."""

    def __init__(self, *, accept: str = TABLES, **options: Any) -> None:
        super().__init__(widget=forms.FileInput(attrs={"accept": accept}), **options)

    def clean(self, data: Any, initial: Any = None) -> Upload | None:
        file = super().clean(data, initial)
        try:
            return read_upload(file) if file else None
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


def read_upload(file: Any) -> Upload:
    if file.size > MAX_UPLOAD_BYTES:
        raise InputError("An upload can be 200 MB at most. The commands take larger files.", field="data")
    return Upload(name=file.name, size=file.size, data=file.read())


def long_text(label: str, rows: int, **options: Any) -> forms.CharField:
    widget = forms.Textarea(attrs={"rows": rows, "dir": "auto", "class": options.pop("css", "")})
    return forms.CharField(label=label, widget=widget, **options)
