import time
from collections.abc import Mapping, Sequence


class Slow:
    """Stands in for a model. It takes long enough for a kill to land in the middle of its job."""

    def predict(self, rows: Sequence[Mapping[str, str]], *, seed: int = 0) -> list[str]:
        time.sleep(0.02 * len(rows))
        return [row["source"].upper() for row in rows]
