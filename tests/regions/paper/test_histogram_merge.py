import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reelcut.regions.paper.histogram_merge import merge_order
from tests.oracles import spectral as dense


@given(st.integers(0, 999), st.sampled_from([0, 0.2, 0.4, math.inf]), st.integers(1, 5))
def test_merging_matches_the_slow_version(seed, threshold, at_least):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(12).astype(np.int32).reshape(2, 2, 3)
    labels = labels.repeat([5, 7], axis=1).repeat([4, 6, 9], axis=2)
    images = (
        rng.integers(0, 20, (12, 3))[labels] + rng.integers(0, 30, (*labels.shape, 3))
    ).astype(np.uint8)
    order = merge_order(labels, images)
    owners = order.owners(max(order.count(threshold), at_least))
    assert dense.same_partition(
        owners[labels], dense.merge_by_colour(labels, images, threshold, at_least)
    )


def test_like_colours_that_do_not_touch_stay_apart():
    labels = np.array([[[0, 1, 2, 3]]], np.int32)
    images = np.array([0, 200, 0, 0], np.uint8)[labels, None].repeat(3, axis=-1)
    order = merge_order(labels, images)
    assert order.owners(order.count(0.1)).tolist() == [0, 1, 2, 2]
