import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut import segment_events
from reelcut.sources.opening import open_source
from reelcut_kernels.sources.gaps import bridge_gaps
from tests.oracles import gaps as oracle

STEPS = np.repeat([[0, 5, 1], [6, 0, -4], [0, -5, 3]], 400, axis=0)
NOISY = STEPS + np.random.default_rng(0).normal(size=STEPS.shape)


@given(st.integers(0, 999), st.sampled_from([0, 0.1, 3]), st.sampled_from([1, 7, 30]))
def test_the_kernel_agrees_with_the_obvious_version(seed, drift, run):
    rng = np.random.default_rng(seed)
    column = rng.normal(size=210) + drift * np.arange(210) + rng.normal(0, 4, 5).repeat(42)
    missing = (rng.random(210 // run) < 0.4).repeat(run)
    missing[rng.integers(210)] = False
    column[missing] = np.nan
    np.testing.assert_allclose(bridge_gaps(column), oracle.bridge_gaps(column), atol=1e-9)


@pytest.mark.parametrize(
    "where",
    [np.s_[600:620], np.s_[480:720], np.s_[415:515], np.s_[:150], np.s_[450:750, 0], np.s_[5::9]],
)
def test_a_gap_is_no_boundary(where):
    values = NOISY.copy()
    values[where] = np.nan
    assert segment_events(values).boundaries.tolist() == [400, 800]
    assert np.isnan(values[where]).all()


def test_a_change_in_a_gap_is_found_once():
    values = NOISY.copy()
    values[380:420] = np.nan
    np.testing.assert_allclose(segment_events(values).boundaries, [400, 800], atol=20)


def test_masked_values_are_gaps_and_constant_or_empty_columns_stay_constant():
    values = np.ma.masked_array(np.full((900, 2), 0.1), mask=[[False, True]] * 900)
    values[100:700] = np.ma.masked
    source = open_source(values)
    assert (source.timeline.n_missing, np.ptp(source.values, axis=0).tolist()) == (1500, [0, 0])
