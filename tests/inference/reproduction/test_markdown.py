import numpy as np

from inference.reproduction.markdown import accuracy_cell

RIGHT = np.arange(400) < 200


def test_independent_rows_get_the_binomial_interval():
    assert accuracy_cell(RIGHT, [str(row) for row in range(400)]) == "0.500 (0.45–0.55)"


def test_rows_that_repeat_their_debate_count_once():
    # Ten coin flips: the 2.5% and 97.5% points of the binomial are 2 and 8.
    assert accuracy_cell(RIGHT, [str(row // 40) for row in range(400)]) == "0.500 (0.20–0.80)"
