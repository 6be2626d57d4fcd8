"""Uploads that would take all of a server's memory or time, if they were read as they ask."""

import io
import json
import time
import zipfile
from collections.abc import Callable, Iterator

from benchmarks.faults.run import Run
from benchmarks.harness.adequa import Api
from benchmarks.harness.client import Reply
from benchmarks.harness.processes import limited
from benchmarks.harness.study import data_file

ROOM_BYTES = 250_000_000
QUICK_SECONDS = 5
DEPTH = 100_000
SHEET = "xl/worksheets/sheet1.xml"


def uploads(run: Run) -> Iterator[str]:
    """Oversized, deeply nested and highly compressed uploads, with 250 MB of memory to spare."""
    cluster = run.cluster
    ours = {
        name: service.process
        for name, service in cluster.services.items()
        if name not in ("postgresql", "redis")
    }
    cases = list(bad_uploads(run))
    with limited(list(ours.values()), "data", lambda process: process.memory_info().data + ROOM_BYTES):
        for name, send in cases:
            for server in (0, 1):
                api, start = cluster.api(server), time.monotonic()
                status, message = outcome(api, send)
                seconds = time.monotonic() - start
                if status not in (400, 413) or "MemoryError" in message:
                    yield f"{name} was not refused: {status} {message}"
                elif seconds > QUICK_SECONDS and not run.is_short:
                    yield f"{name} was refused only after {seconds:.0f} s"
            print(f"{name}: {status} after {seconds:.2f} s: {message}")
    yield from (f"{name} has stopped" for name, process in ours.items() if process.poll() is not None)
    cluster.revive()


def outcome(api: Api, send: Callable[[Api], Reply]) -> tuple[int, str]:
    try:
        reply = send(api)
    except OSError as error:
        return 0, repr(error)
    if reply.status == 201:
        try:
            api.settled(reply.json()["slug"])
        except RuntimeError as refusal:  # A worker read the file.
            return 400, str(refusal)
    return reply.status, " ".join(reply.text.split())[:150]


def bad_uploads(run: Run) -> Iterator[tuple[str, Callable[[Api], Reply]]]:
    nested, good = b"[" * DEPTH + b"]" * DEPTH, {"data": ("data.jsonl", data_file(7))}
    aliases = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    yield "A request of 10 GB", announce_ten_gigabytes
    yield "Nested data", lambda api: api.submit(b'{"id": ' + nested + b"}")
    yield (
        "A nested study file",
        lambda api: api.upload("/api/studies/", good, {"definition": nested.decode()}),
    )
    yield "Aliases in a study file", lambda api: api.upload("/api/studies/", good, {"definition": aliases})
    yield "A nested request", lambda api: api.send("POST", "/api/tokens/", nested, "application/json")
    wide = json.dumps(dict.fromkeys(map(str, range(DEPTH)), "x")).encode()
    yield "100,000 columns", lambda api: api.submit(wide)
    far = workbook(b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>', 0)
    yield "A workbook with one far-off cell", lambda api: api.submit(far, "far.xlsx")
    for size in [300] if run.is_short else [300, 900, 1100]:
        packed = workbook(b"", size)
        yield (
            f"A workbook that unpacks to {size} MB",
            lambda api, data=packed: api.submit(data, "packed.xlsx"),
        )


def announce_ten_gigabytes(api: Api) -> Reply:
    """The refusal has to come before the body, which is never sent."""
    api.headers["Content-Length"], api.connection.timeout = str(10**10), 30
    return api.send("POST", "/api/studies/", b"", "multipart/form-data; boundary=x")


def workbook(last_row: bytes, megabytes: int) -> bytes:
    """A real workbook, with a cell of this size and then one more row."""
    import xlsxwriter

    plain, packed = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(plain) as book:
        book.add_worksheet().write_row(0, 0, ["source", "output"])
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in set(old.namelist()) - {SHEET}:
            new.writestr(name, old.read(name))
        head, end, tail = old.read(SHEET).partition(b"</sheetData>")
        with new.open(SHEET, "w") as sheet:
            sheet.write(head + b'<row r="2"><c r="A2" t="inlineStr"><is><t>')
            sheet.writelines([b"a" * 10**6] * megabytes)
            sheet.write(b"</t></is></c></row>" + last_row + end + tail)
    return packed.getvalue()
