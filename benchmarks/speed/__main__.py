"""Time Adequa beside Label Studio and Potato, and by itself at sizes that they do not reach. Needs Linux."""

import tempfile
import time
from pathlib import Path

from benchmarks.harness.options import parser_for
from benchmarks.speed import comparison, features, growth, workers

PARTS = {
    part.__name__: part
    for part in (
        *(growth.quick, comparison.peers, growth.sizes, growth.additions),
        *(features.features, workers.postgresql, workers.models),
    )
}


def main() -> None:
    for name in parser_for("benchmarks.speed", __doc__, PARTS).parse_args().parts or PARTS:
        print(f"\n== {name}: {PARTS[name].__doc__}")
        start = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="adequa-speed-") as folder:
            PARTS[name](Path(folder))
        print(f"({time.monotonic() - start:.0f} s)")


main()
