import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import sawtooth

from reelcut import segment_events
from reelcut.sources.opening import open_source

STEPS = np.repeat([[0, 5, 1], [6, 0, -4], [0, -5, 3]], 400, axis=0)
NOISY = STEPS + np.random.default_rng(0).normal(size=STEPS.shape)


def bridged(values, where):
    values = np.array(values, float)
    values[where] = np.nan
    return open_source(values).values


@given(st.integers(0, 999), st.sampled_from([1e-200, 1, 1e200]), st.sampled_from([1, 7, 30, 70]))
def test_known_values_stay_and_gaps_get_values_like_them(seed, unit, run):
    rng = np.random.default_rng(seed)
    values = unit * (rng.normal(size=(210, 3)) + rng.normal(0, 4, (5, 3)).repeat(42, axis=0))
    missing = (rng.random((210 // run, 3)) < 0.4).repeat(run, axis=0)
    missing[rng.integers(210)] = False
    filled = bridged(values, missing)
    np.testing.assert_array_equal(filled[~missing], values[~missing])
    assert np.abs(filled).max() < 5 * np.abs(values).max()


@pytest.mark.parametrize("where", [np.s_[:200], np.s_[300:320], np.s_[300:500], np.s_[700:]])
def test_drift_and_rhythm_carry_on(where):
    rows = np.arange(900)
    noise = np.random.default_rng(0).normal(0, 0.05, 900)
    for clean in (rows / 100, np.sin(rows * np.pi / 20)):
        assert np.abs(bridged(clean + noise, where)[:, 0] - clean).max() < 0.4


@pytest.mark.parametrize("where", [np.s_[300:500], np.s_[300:500, 0], np.s_[5::9, 1]])
def test_correlated_columns_stay_so(where):
    noise = np.random.default_rng(0).normal(size=(900, 3))
    assert np.ptp(bridged(noise[:, :1] + noise[:, 1:] / 100, where), axis=1).max() < 0.1


@pytest.mark.parametrize(
    "where",
    [np.s_[600:620], np.s_[480:720], np.s_[415:515], np.s_[:150], np.s_[450:750, 0], np.s_[5::9]],
)
def test_a_gap_is_no_boundary(where):
    values = NOISY.copy()
    values[where] = np.nan
    assert segment_events(values).boundaries.tolist() == [400, 800]
    assert np.isnan(values[where]).all()


@pytest.mark.parametrize("n_columns", [1, 4])
@pytest.mark.parametrize("kind", ["noise", "correlated", "walk", "drift", "sine", "sawtooth"])
def test_gaps_leave_a_steady_signal_whole(kind, n_columns):
    rng, rows = np.random.default_rng(0), np.arange(1500)[:, None]
    noise, turns = rng.normal(size=(1500, n_columns)), rows / 11 + np.arange(n_columns)
    values = {
        "noise": noise,
        "correlated": noise[:, :1] + noise / 5,
        "walk": noise.cumsum(axis=0),
        "drift": noise + rows / 50,
        "sine": np.sin(turns) + noise / 10,
        "sawtooth": sawtooth(turns) + noise / 30,
    }[kind]
    long, scattered = (rows >= 500) & (rows < 800), rng.random(noise.shape) < 0.4
    for missing in (long, rows < 200, scattered, scattered[:, :1], long & scattered):
        assert segment_events(np.where(missing, np.nan, values)).n_events == 1


def test_changes_are_found_among_many_gaps():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1200, 3)) * np.repeat([1, 4, 4], 400)[:, None]
    values[800:] += 12
    values[rng.random(values.shape) < 0.4] = np.nan
    np.testing.assert_allclose(segment_events(values).boundaries, [400, 800], atol=10)


def test_a_change_in_a_gap_is_found_once():
    values = NOISY.copy()
    values[380:420] = np.nan
    np.testing.assert_allclose(segment_events(values).boundaries, [400, 800], atol=20)


def test_masked_values_are_gaps_and_constant_or_empty_columns_stay_constant():
    values = np.ma.masked_array(np.full((900, 2), 0.1), mask=[[False, True]] * 900)
    values[100:700] = np.ma.masked
    source = open_source(values)
    assert (source.timeline.n_missing, np.ptp(source.values, axis=0).tolist()) == (1500, [0, 0])
