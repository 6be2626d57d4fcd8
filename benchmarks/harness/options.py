"""The command line of a benchmark whose parts can be chosen."""

import argparse
import resource
import signal
import sys
from collections.abc import Callable, Mapping


def parser_for(
    module: str, about: str, parts: Mapping[str, Callable[..., object]]
) -> argparse.ArgumentParser:
    def part(name: str) -> str:
        if name not in parts:
            raise argparse.ArgumentTypeError(f"there is no part '{name}'")
        return name

    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped too.
    # Hundreds of raters need more sockets than the usual soft limit allows.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    parser = argparse.ArgumentParser(
        prog=f"python -m {module}",
        description=about,
        epilog="parts:\n" + "\n".join(f"  {name:<10} {function.__doc__}" for name, function in parts.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", type=part, metavar="PART", help="default: all")
    return parser
