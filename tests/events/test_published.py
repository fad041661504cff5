"""The published method against its dense version."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.errors import ReelcutError
from reelcut.events.columns import Columns
from reelcut.events.options import PaperEvents
from reelcut.events.paper.method import (
    leading_eigenvectors,
    median_distance,
    neighbour_patches,
    nonlocal_features,
    principal_components,
)
from reelcut.events.segment import segment_events
from tests.events.signals import noise, states, steps
from tests.oracles import events as oracle


def assert_same_up_to_signs(found, expected, tolerance):
    signs = np.sign((found * expected).sum(axis=0))
    np.testing.assert_allclose(found * signs, expected, atol=tolerance * np.abs(expected).max())


@given(
    st.integers(2, 90),
    st.integers(1, 7),
    st.integers(1, 5),
    st.none() | st.integers(2, 100),
    st.booleans(),
)
def test_the_median_is_exact(n_frames, n_columns, half, window, ties):
    # Multiples of 1/16 make every distance exact in float32.
    frames = np.round(noise(0, n_frames, n_columns) * (1 if ties else 16)) / 16
    expected = np.median(
        oracle.patch_distances(frames, half)[oracle.within_window(n_frames, window)]
    )
    assert median_distance(neighbour_patches(frames, half, window)) == expected


@pytest.mark.parametrize("shape", [(50, 4), (3000, 40), (40, 500), (300, 200)])
def test_principal_components(shape):
    features = noise(0, *shape, 0.7) * np.arange(1, shape[1] + 1) + 100
    expected = oracle.standardised_components(features, 6)
    assert_same_up_to_signs(principal_components(Columns(features), 6), expected, 1e-7)


@pytest.mark.parametrize("window", [None, 31, 200])
@pytest.mark.parametrize(("n_frames", "half"), [(60, 1), (333, 2), (200, 5)])
def test_nonlocal_features(n_frames, half, window):
    frames = noise(1, n_frames, 3, 0.9)
    found = nonlocal_features(frames, PaperEvents(half_patch=half, window=window))
    assert_same_up_to_signs(found, oracle.nonlocal_features(frames, half, 6, window), 1e-3)


@pytest.mark.parametrize(
    "options",
    [{}, {"half_patch": 1}, {"window": 80}, {"n_components": 3, "n_nonlocal_components": 10}],
)
@pytest.mark.parametrize("seed", range(2))
def test_the_whole_method(options, seed):
    features, _ = steps(states("ABCADB", 12, seed) / 10, 35, seed=seed, correlation=0.5)
    events = segment_events(features, method=PaperEvents(**options))
    order = oracle.published(features, **options)
    for n_events in (2, 6, 15, 40):
        assert events.cut(n_events).boundaries.tolist() == sorted(order[: n_events - 1])


def test_the_local_baseline():
    features = noise(0, 150, 10, 0.8)
    order, _ = oracle.merge_order(oracle.standardised_components(features, 6))
    events = segment_events(features, n_events=12, method=PaperEvents(local=True))
    assert events.boundaries.tolist() == sorted(order[:11])


@pytest.mark.parametrize("rank", [0, 2, 400])
def test_eigenvectors_need_no_gap_and_no_full_rank(rank):
    values = np.r_[np.linspace(2, 1, rank), np.zeros(400 - rank)]
    vectors = leading_eigenvectors(lambda block: values[:, None] * block, 400, 5, 1e-9)
    np.testing.assert_allclose(
        vectors.T @ (values[:, None] * vectors), np.diag(values[:5]), atol=1e-8
    )


@given(
    st.integers(1, 40), st.integers(1, 10), st.floats(0.01, 0.95), st.sampled_from([1e-9, 1, 1e9])
)
def test_eigenvectors_of_steep_and_low_rank_spectra(rank, count, decay, scale):
    basis = np.linalg.qr(noise(0, 300, rank))[0]
    values = np.pad(decay ** np.arange(rank), (0, count))
    matrix = basis * values[:rank] @ basis.T
    vectors = leading_eigenvectors(lambda block: scale * matrix @ block, 300, count, 1e-10)
    np.testing.assert_allclose(vectors.T @ matrix @ vectors, np.diag(values[:count]), atol=1e-7)


def test_no_square_array_exists():
    features = noise(0, 4000, 3, 0.9)
    segment_events(features[:200], method="paper")
    tracemalloc.start()
    segment_events(features, method="paper")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 4000  # Less than a byte a pair.


def test_too_many_pairs_are_refused_at_once():
    with pytest.raises(ReelcutError, match="window of at most"):
        segment_events(np.arange(300_000), method="paper")


@pytest.mark.parametrize(
    "options", [{"half_patch": 0}, {"n_components": 2.5}, {"window": 1}, {"half_patch": 10**6}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ReelcutError, match=next(iter(options))):
        PaperEvents(**options)
