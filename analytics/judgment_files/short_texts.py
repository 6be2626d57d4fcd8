"""Numbering a long column of ids or labels without making a Python string of each cell."""

import numpy as np
import pandas as pd

from annotations.tables.table import Texts

MIN_ROWS, MAX_CELL_BYTES, WORD = 1000, 40, 8
_FIRST_BYTES = np.array([256**count - 1 for count in range(WORD + 1)], dtype=np.uint64)


def factorize_short(cells: Texts) -> tuple[np.ndarray, list[str]] | None:
    """What `pandas.factorize` gives, by comparing cells eight bytes at a time. None where that is slower."""
    if len(cells) < MIN_ROWS or sum(map(len, cells.blocks)) > len(cells) * (MAX_CELL_BYTES + 1):
        return None
    data = "\0".join([*cells.blocks, "\0" * WORD]).encode()
    ends = np.flatnonzero(np.frombuffer(data, dtype=np.uint8) == 0)[: len(cells)]
    starts = np.append(0, ends[:-1] + 1)
    sizes = ends - starts
    if sizes.max() > MAX_CELL_BYTES:
        return None
    word_at: np.ndarray = np.ndarray(len(data) - WORD, dtype="<u8", buffer=data, strides=(1,))
    codes = np.zeros(len(cells), dtype=np.intp)
    for offset in range(0, sizes.max(), WORD):
        words = word_at[np.minimum(starts + offset, ends)] & _FIRST_BYTES[np.clip(sizes - offset, 0, WORD)]
        word_codes, distinct = pd.factorize(words)
        codes = pd.factorize(codes * len(distinct) + word_codes)[0] if codes.any() else word_codes
    # Codes are given in order of appearance, so each value first appears where the highest so far goes up.
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    spans = zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)
    return codes, [data[start:end].decode() for start, end in spans]
