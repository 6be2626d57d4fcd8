from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analytics.statistics.systems.ranks import letter_sets

PAIRS = list(combinations(range(6), 2))


@given(st.sets(st.sampled_from(PAIRS)))
def test_two_systems_share_a_letter_exactly_if_they_cannot_be_told_apart(different):
    alike = np.ones((6, 6), bool)
    for first, second in different:
        alike[first, second] = alike[second, first] = False
    sets = letter_sets(alike)
    assert {pair for members in sets for pair in combinations(members, 2)} == set(PAIRS) - different
    assert {system for members in sets for system in members} == set(range(6))
