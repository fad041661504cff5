import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reelcut_kernels.decay import decay


@given(st.floats(0, 80, width=32))
def test_decay_is_the_exponential(x):
    assert abs(decay(np.float32(x)) / math.exp(-x) - 1) < 1e-5


def test_decay_is_one_at_zero_and_never_zero():
    assert decay(np.float32(0)) == 1
    assert decay(np.float32(np.inf)) == decay(np.float32(80)) > 0
