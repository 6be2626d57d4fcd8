from pathlib import Path

from inference.errors import ModelError


def locate(path: Path, name: str, how_to_get: str) -> Path:
    """The file at `path`, or the one of that name in the folder at `path` or below it."""
    if path.is_file():
        return path
    if found := sorted(path.rglob(name)):
        return found[0]
    raise ModelError(f"{path}: {name} is not there. {how_to_get}")
