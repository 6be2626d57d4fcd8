"""The first rows of an upload, from which its columns are guessed and confirmed."""

from array import array
from itertools import islice
from typing import Any, TypedDict

from annotations.models import Job, Upload
from annotations.services.data.uploads import upload_of
from annotations.services.jobs import enqueue
from annotations.study_data import plain_table
from annotations.tables import Table, read_table

ROWS = 50


class Preview(TypedDict):
    rows: int
    columns: list[tuple[str, list[Any]]]


def preview(upload: Upload) -> Preview:
    table = plain_table(read_table(upload.name, upload.read()), None)
    return Preview(
        rows=len(table), columns=[(name, list(islice(cells, ROWS))) for name, cells in table.cells.items()]
    )


def preview_job(upload: Upload) -> Job:
    """For a file that is too large to read in the web process."""
    wanted: dict[str, Any] = {"user": upload.user, "arguments": {"upload": upload.pk}}
    handler = f"{__name__}.make_preview"
    found = Job.objects.filter(handler=handler, **wanted).last()
    return found or enqueue(handler, f"Reading {upload.name}", **wanted)


def make_preview(job: Job) -> Preview:
    return preview(upload_of(job))


def as_table(name: str, found: Preview) -> Table:
    numbers = array("I", range(1, min(found["rows"], ROWS) + 1))
    return Table(name, dict(found["columns"]), numbers)
