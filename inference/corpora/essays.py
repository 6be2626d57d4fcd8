"""The Argument Annotated Essays corpus, version 2 (Stab and Gurevych), as the paper's two essay data sets."""

import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from inference.errors import ModelError

HOW_TO_GET = (
    "Get Argument Annotated Essays 2 from TU Darmstadt, and give brat-project-final.zip or its folder."
)
MAX_ESSAY_BYTES = 1_000_000
# The paper's splits are not public. Its 402 essays were cut into 300, 50 and 52.
TRAIN_SHARE, VALIDATION_SHARE = 300 / 402, 50 / 402


@dataclass(frozen=True, order=True)
class Component:
    start: int
    id: str
    kind: str
    text: str


def read_essays(path: Path, *, theses_only: bool = False) -> list[dict[str, Any]]:
    """Essay Conclusions: each thesis and each supported claim or premise. Essay Theses: the theses alone."""
    essays = sorted(_annotation_files(path).items())
    if not essays:
        raise ModelError(f"{path} holds no essay*.ann file. {HOW_TO_GET}")
    return [
        {
            "id": f"{name}-{conclusion.id}",
            "premises": [premise.text for premise in premises],
            "conclusion": conclusion.text,
            "debate": name,
            "split": _split(place, len(essays)),
        }
        for place, (name, content) in enumerate(essays)
        for conclusion, premises in _arguments(f"{path}, {name}.ann", content).items()
        if premises and (conclusion.kind == "MajorClaim" or not theses_only)
    ]


def _annotation_files(path: Path) -> dict[str, bytes]:
    # The pattern also leaves out the ._essay files under __MACOSX.
    if path.is_dir():
        files = {file.stem: file.read_bytes() for file in path.rglob("essay*.ann")}
        if files or not (archives := sorted(path.rglob("brat-project-final.zip"))):
            return files
        path = archives[0]
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member for member in archive.infolist() if PurePosixPath(member.filename).match("essay*.ann")
            ]
            if any(member.file_size > MAX_ESSAY_BYTES for member in members):
                raise ModelError(f"{path} holds an essay of more than {MAX_ESSAY_BYTES:,} bytes.")
            return {PurePosixPath(member.filename).stem: archive.read(member) for member in members}
    except (OSError, zipfile.BadZipFile) as error:
        raise ModelError(f"{path} cannot be read as the essay corpus ({error}). {HOW_TO_GET}") from error


def _arguments(place: str, content: bytes) -> dict[Component, list[Component]]:
    components, supports = _parse(place, content)
    arguments: dict[Component, list[Component]] = defaultdict(list)
    in_order = sorted(components.values())
    # An essay may state its thesis twice.
    if thesis := next((component for component in in_order if component.kind == "MajorClaim"), None):
        arguments[thesis] = [component for component in in_order if component.kind == "Claim"]
    for premise, conclusion in supports:
        if missing := {premise, conclusion} - components.keys():
            raise ModelError(f"{place}: a relation names {min(missing)}, which is no component.")
        arguments[components[conclusion]].append(components[premise])
    return {conclusion: sorted(premises) for conclusion, premises in sorted(arguments.items())}


def _parse(place: str, content: bytes) -> tuple[dict[str, Component], list[tuple[str, str]]]:
    components, supports = {}, []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            match line.decode("utf-8-sig").split("\t", 2):
                case [name, about, text] if name.startswith("T"):
                    kind, start, *_ = about.split()
                    components[name] = Component(int(start), name, kind, text.strip())
                case [name, about, *_] if about.startswith("supports"):
                    _, premise, conclusion = about.split()
                    supports.append((premise.removeprefix("Arg1:"), conclusion.removeprefix("Arg2:")))
                case [name, *rest] if name.startswith("T") or (name.strip() and not rest):
                    raise ValueError("its fields are not separated by tabs")
        except ValueError as error:
            raise ModelError(
                f"{place}, line {number}: this is not brat's stand-off format ({error})."
            ) from error
    return components, supports


def _split(place: int, essays: int) -> str:
    if place < round(TRAIN_SHARE * essays):
        return "train"
    return "validation" if place < round((TRAIN_SHARE + VALIDATION_SHARE) * essays) else "test"
