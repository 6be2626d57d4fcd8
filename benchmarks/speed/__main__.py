"""Time Adequa beside Label Studio and Potato, and by itself at sizes that they do not reach. Needs Linux."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed import growth

PARTS = {part.__name__: part for part in (growth.quick, growth.sizes, growth.additions)}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:<10} {part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    names = parser.parse_args().parts or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'")
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    for name in names:
        print(f"\n== {name}: {PARTS[name].__doc__}")
        start = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="adequa-speed-") as folder:
            PARTS[name](Path(folder))
        print(f"({time.monotonic() - start:.0f} s)")


main()
