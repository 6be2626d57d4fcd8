"""Put Adequa through crowds, crashes and outages, and check what clients were told against what is stored.

It starts its own servers on loopback, and kills only those. Needs Linux, PostgreSQL and Redis.
"""

import shutil
import tempfile
from pathlib import Path

from benchmarks.faults.scenarios import SCENARIOS, run_scenarios
from benchmarks.harness.options import parser_for


def main() -> None:
    parser = parser_for("benchmarks.faults", __doc__, SCENARIOS)
    parser.add_argument("--on", choices=["sqlite", "postgresql"], help="default: both")
    parser.add_argument("--short", action="store_true", help="small sizes, and no limits on time")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    folder, problems = Path(tempfile.mkdtemp(prefix="adequa-faults-")), []
    for database in [options.on] if options.on else ["sqlite", "postgresql"]:
        problems += run_scenarios(
            folder / database,
            options.parts or list(SCENARIOS),
            on_postgresql=database == "postgresql",
            is_short=options.short,
            seed=options.seed,
        )
    if problems:
        raise SystemExit(f"\n{len(problems)} checks failed. The logs are in {folder}")
    shutil.rmtree(folder)
    print("\nAll checks passed.")


main()
