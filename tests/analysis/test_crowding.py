from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from simulator.analysis.crowding import crowds


def test_a_group_is_measured_from_its_newest_mark():
    assert crowds([0, 10, 13, 16, 19], 4) == [[4, 3], [2, 1], [0]]


@given(st.lists(st.integers(0, 100)).map(sorted), st.integers(1, 30))
def test_every_mark_is_in_one_narrow_group(places, apart):
    groups = crowds(places, apart)
    assert [index for group in groups for index in group] == list(range(len(places)))[::-1]
    assert all(places[group[0]] - places[group[-1]] < apart for group in groups)
    assert all(places[right[0]] - places[left[0]] >= apart for right, left in pairwise(groups))
