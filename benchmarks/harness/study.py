"""The study that every tool gets: seven systems' targets for each argument, and five raters a task."""

import json
import random
import string
from collections.abc import Iterator

SYSTEMS = ["ranking", "embedding", "hybrid", "average", "random", "seq2seq", "ground-truth"]
LABELS = ["not", "somewhat", "fully"]
RATERS_PER_TASK = 5
REASON = "It names what the premises argue about."
Row = dict[str, str]


def output_rows(tasks: int, first: int = 0) -> Iterator[Row]:
    """Made-up words, at the length of real arguments: about 400 characters, and 30 for a target."""
    draw = random.Random(first)
    words = ["".join(draw.choices(string.ascii_lowercase, k=draw.randint(3, 9))) for _ in range(5000)]
    for number in range(first, first + tasks // len(SYSTEMS)):
        source = " ".join(draw.choices(words, k=57)).capitalize() + "."
        for system in SYSTEMS:
            output = " ".join(draw.choices(words, k=4))
            yield {"id": f"a{number}", "source": source, "system": system, "output": output}


def data_file(tasks: int, first: int = 0) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in output_rows(tasks, first)).encode()
