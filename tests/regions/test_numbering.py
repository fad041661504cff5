import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reelcut.regions.numbering import renumbered
from tests.oracles.cells import in_order


@given(st.lists(st.integers(0, 30), min_size=1, max_size=40))
def test_labels_are_renumbered_in_order_of_first_appearance(values):
    labels = np.array([values, values[::-1]], np.int32)
    assert np.array_equal(renumbered(labels), in_order(labels))
