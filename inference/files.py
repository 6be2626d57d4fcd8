"""Writing a file whole, or not at all."""

from collections.abc import Iterable
from pathlib import Path


def write_whole(file: Path, content: bytes | Iterable[bytes]) -> None:
    """An interrupted run leaves an earlier file as it was, and no half file that looks like finished work."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.part")
    try:
        with draft.open("wb") as stream:
            stream.writelines([content] if isinstance(content, bytes) else content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
