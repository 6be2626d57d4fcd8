import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from analytics.judgment_files.short_texts import factorize_short
from annotations.tables.table import Texts


@given(st.lists(st.text("ab é中", max_size=13), min_size=1, max_size=20))
@example([""])
@example(["12345678", "123456789", "1234567", "", "x2345678" * 5, "12345678" * 5])
def test_short_texts_are_numbered_as_pandas_numbers_them(block):
    cells = Texts(["\0".join(block)] * 1000, len(block) * 1000)
    codes, values = factorize_short(cells)
    expected_codes, expected_values = pd.factorize(pd.Series(list(cells), dtype=object))
    assert (codes.tolist(), values) == (expected_codes.tolist(), expected_values.tolist())


def test_one_long_cell_is_left_to_pandas():
    assert factorize_short(Texts(["a"] * 1000 + ["b" * 41], 1001)) is None
