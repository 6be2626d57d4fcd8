"""Each peer has an environment of its own, in a cache folder. Nothing of theirs is imported here."""

import os
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

CACHE = Path(os.environ.get("ADEQUA_PEERS") or user_cache_path("adequa") / "peers").resolve()


def installed(name: str, *requirements: str) -> Path:
    """The folder of the peer's programs."""
    folder = CACHE / name
    record, wanted = folder / "requirements.txt", "\n".join(requirements)
    if not record.exists() or record.read_text() != wanted:
        print(f"Installing {name} into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *requirements], check=True)
        record.write_text(wanted)
    return folder / "bin"
