"""The automatic count, and where its boundaries fall."""

from itertools import product

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from reelcut.events.segment import segment_events
from tests.events.signals import noise, states, steps


def found(features, **options):
    return segment_events(features, **options).boundaries.tolist()


def assert_rarely_split(sequences):
    """A single slowly varying column passes for events a few times in a hundred."""
    assert [features.shape[1] for features in sequences if found(features)] in ([], [1])


@pytest.mark.parametrize("n_frames", [2, 3, 5, 12, 40, 200, 2000])
def test_white_noise_is_one_event(n_frames):
    for seed, n_columns in product(range(4), (1, 3, 16, 200)):
        assert found(noise(seed, n_frames, n_columns)) == []


@pytest.mark.parametrize("correlation", [-0.5, 0.5, 0.8, 0.9, 0.98])
def test_correlated_noise_is_one_event(correlation):
    cases = list(product(range(5), (300, 2000), (1, 4, 32)))
    assert_rarely_split([noise(*case, correlation) for case in cases])


@pytest.mark.parametrize(
    "make",
    [
        lambda rng, shape: rng.random(shape),
        lambda rng, shape: rng.standard_t(3, shape),
        lambda rng, shape: rng.lognormal(size=shape),
        lambda rng, shape: rng.gamma(2, size=shape),
        lambda rng, shape: rng.random(shape) < 0.5,
        lambda rng, shape: rng.poisson(3, shape),
        lambda rng, shape: uniform_filter1d(rng.normal(size=shape), 10, axis=0),
        lambda rng, shape: np.sin(np.arange(shape[0])[:, None] / 3 + rng.random(shape[1])),
        lambda rng, shape: np.sin(np.arange(shape[0])[:, None] / 40 + rng.random(shape[1])),
    ],
    ids=["uniform", "heavy", "long", "skewed", "coin", "counts", "averaged", "rhythm", "slow"],
)
def test_other_steady_signals_are_one_event(make):
    cases = product(range(5), (1, 4, 32))
    assert_rarely_split([make(np.random.default_rng(seed), (800, width)) for seed, width in cases])


@pytest.mark.parametrize("n_columns", [32, 200])
def test_a_wide_random_walk_is_one_event(n_columns):
    assert all(found(noise(seed, 1000, n_columns).cumsum(axis=0)) == [] for seed in range(5))


def test_a_random_walk_is_mostly_one_event():
    assert all(found(noise(seed, 800, 8).cumsum(axis=0)) == [] for seed in range(10))
    assert sum(found(noise(seed, 800).cumsum()) == [] for seed in range(30)) >= 26


@pytest.mark.parametrize("correlation", [0, 0.9])
def test_long_noise_is_one_event(correlation):
    assert found(noise(0, 60_000, 4, correlation)) == []


@pytest.mark.parametrize("value", [0, 0.1, -3e300])
@pytest.mark.parametrize("shape", [(1,), (2,), (500,), (1, 7), (300, 40)])
def test_a_constant_is_one_event(shape, value):
    events = segment_events(np.full(shape, value))
    assert events.n_events == 1
    assert not events.change.any()


def test_the_shortest_sequence_with_two_events():
    assert found([0, 0, 0, 5, 5, 5]) == [3]


def test_rounding_errors_are_no_change():
    assert found(np.repeat([0.1 + 0.2, 0.3], 50)) == []


@pytest.mark.parametrize("deviation", [0, 0.01, 0.1])
@pytest.mark.parametrize("n_frames", [45, 100, 5000])
def test_a_step_at_37_is_reported_at_37(n_frames, deviation):
    for seed, n_columns in product(range(3), (1, 3, 40)):
        features, _ = steps(
            [[0] * n_columns, [1] * n_columns], [37, n_frames - 37], deviation, seed
        )
        assert found(features) == [37]


@pytest.mark.parametrize("length", [12, 60, 500])
@pytest.mark.parametrize("correlation", [0, 0.7])
def test_states_that_return_are_all_found_and_grouped(length, correlation):
    for seed, n_columns in product(range(3), (1, 4, 64)):
        features, truth = steps(states("ABABA", n_columns, seed), length, 0.7, seed, correlation)
        events = segment_events(features)
        assert events.boundaries.tolist() == truth
        assert events.groups.tolist() == [0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("means", "deviation"),
    [
        (np.random.default_rng(0).normal(0, 5, (900, 16)), 1),
        (np.random.default_rng(1).normal(0, 3, (900, 64)), 1),
        (np.random.default_rng(2).normal(0, 1, (900, 3)), 0),
        (np.arange(900) * 12, 1),
        (np.arange(900) % 2 * 12, 1),
    ],
    ids=["16 columns", "64 columns", "no noise", "staircase", "alternating"],
)
def test_900_clear_events_give_900(means, deviation):
    features, truth = steps(means, np.random.default_rng(0).integers(8, 40, 900), deviation)
    assert found(features) == truth


@pytest.mark.parametrize("n_columns", [1, 3, 30, 100])
@pytest.mark.parametrize("deviation", [0, 1e-3])
def test_clean_events_of_very_different_lengths(n_columns, deviation):
    for seed, longest in product(range(4), (30, 600)):
        rng = np.random.default_rng(seed)
        means = rng.uniform(0.5, 2, (30, n_columns)) * (np.arange(30) % 2 * 2 - 1)[:, None]
        features, truth = steps(means, rng.integers(4, longest, 30), deviation, seed)
        assert found(features) == truth


@pytest.mark.parametrize(
    ("length", "n_columns", "step"), [(8, 4, 3), (10, 1, 6), (12, 2, 3), (6, 16, 3)]
)
def test_states_that_return_in_a_short_sequence(length, n_columns, step):
    means = states("ABABA", n_columns) * step / 8
    counts = [segment_events(steps(means, length, seed=seed)[0]).n_events for seed in range(20)]
    assert counts.count(5) >= 18


@pytest.mark.parametrize("n_columns", [1, 4])
def test_steps_that_a_filter_has_smoothed(n_columns):
    features, truth = steps(states("ABCAB", n_columns) / 2, [210, 140, 260, 180, 230])
    distances = np.abs(np.c_[found(gaussian_filter1d(features, 1.5, axis=0))] - truth)
    assert max(*distances.min(axis=0), *distances.min(axis=1)) <= 4


def test_a_higher_count_keeps_the_clear_steps():
    features, truth = steps(states("ABCA", 8) * 2, 400, 0)
    features += noise(0, 1600, 8).cumsum(axis=0)
    assert set(found(features, n_events=6)) > set(truth)


def test_small_steps_count_beside_huge_ones():
    features, truth = steps([0, 1, 0, 1000, 1001, 1000], 100, 0.1)
    assert found(features) == truth


def test_repeated_frames_change_nothing():
    features, truth = steps(states("ABCA", 16), 60, correlation=0.8)
    assert found(np.repeat(features, 2, axis=0)) == [2 * frame for frame in truth]


def test_a_short_event_in_a_long_sequence():
    features, truth = steps(states("ABA", 16), [9000, 6, 21_000])
    assert found(features) == truth


def test_a_faint_step_in_a_long_sequence():
    features, _ = steps([0, 0.2], 20_000)
    assert found(features) == [pytest.approx(20_000, abs=300)]


@pytest.mark.parametrize("ratio", [3, 10, 0.2])
def test_a_change_in_variance_counts(ratio):
    for seed, length, n_columns in product(range(2), (200, 1500), (1, 4, 32)):
        features = noise(seed, 2 * length, n_columns)
        features[length:] *= ratio
        assert found(features) == [pytest.approx(length, abs=20)]


@pytest.mark.parametrize("periods", [(5, 10), (8, 20), (40, 10), (20, 40)])
@pytest.mark.parametrize("deviation", [0, 0.1])
def test_a_change_in_rhythm_counts(periods, deviation):
    for length, n_columns in product((300, 1500), (1, 3)):
        phase = np.cumsum(2 * np.pi / np.repeat(periods, length))
        features = np.sin(phase[:, None] + np.arange(n_columns))
        features += deviation * noise(0, *features.shape)
        assert found(features) == [pytest.approx(length, abs=max(periods) / 2)]


def test_many_changes_in_rhythm():
    for seed in range(3):
        rng = np.random.default_rng(seed)
        periods, truth = steps([8, 25] * 25, rng.integers(150, 400, 50), 0)
        features = np.sin(np.cumsum(2 * np.pi / periods)[:, None] + rng.random(4) * 6)
        assert found(features + 0.1 * noise(seed, *features.shape)) == pytest.approx(truth, abs=15)


@pytest.mark.parametrize("calm", [0, 0.01, 0.2])
def test_a_busy_stretch_in_a_calm_sequence_is_one_event(calm):
    for length, n_columns in product((300, 3000), (1, 4, 32)):
        features = noise(0, 2 * length + 150, n_columns)
        features *= np.repeat([calm, 1, calm], [length, 150, length])[:, None]
        # One column of noise can pass for a few more events, but both ends must be found.
        boundaries = found(features, n_events=3 if n_columns == 1 else None)
        assert boundaries == pytest.approx([length, length + 150], abs=10)


def test_a_change_in_correlation_counts():
    first, second = noise(0, 800, 2).T
    features = np.column_stack([first, np.repeat([1, -1], 400) * first + 0.4 * second])
    assert found(features) == [pytest.approx(400, abs=10)]


def test_jumps_in_a_random_walk_are_found():
    features, truth = steps(states("ABCA", 8) * 2, 150, 0)
    assert found(features + noise(0, 600, 8).cumsum(axis=0)) == truth


@pytest.mark.parametrize("length", [1, 2])
def test_a_blip_is_no_event_unless_the_count_asks_for_it(length):
    features, truth = steps(states("ABA", 4) * 5, [100, length, 200])
    assert found(features) == []
    assert found(features, n_events=3) == truth


@pytest.mark.parametrize("factor", [1e-300, 1e-9, -1, 7.3, 1e12, 1e300])
def test_scale_changes_nothing(factor):
    features, _ = steps(states("ABCAB", 5) / 6, 80, correlation=0.5)
    plain, scaled = segment_events(features), segment_events(features * factor)
    for n_events in (plain.n_events, 9):
        assert scaled.cut(n_events).boundaries.tolist() == plain.cut(n_events).boundaries.tolist()
    assert scaled.n_events == plain.n_events
    np.testing.assert_allclose(scaled.strengths, plain.strengths, atol=1e-3)
    np.testing.assert_array_equal(scaled.groups, plain.groups)


def test_extreme_magnitudes_and_offsets():
    features, truth = steps(states("ABA", 3) - 4, 50, 0.3)
    assert found(features * 3e307) == truth
    assert found(features * 1e-320) == truth
    assert found(features + 1e12) == truth
    assert found(features * [1e-200, 1, 1e200]) == truth
    assert found(np.round(features * 1e18).astype(np.int64)) == truth


@pytest.mark.parametrize("n_columns", [2, 8, 32])
def test_a_step_in_the_column_with_the_smallest_unit(n_columns):
    features = noise(0, 400, n_columns) * np.geomspace(1e-3, 1e4, n_columns)
    features[150:, 0] += 12e-3
    assert found(features) == [pytest.approx(150, abs=1)]


def test_principal_components_are_not_flattened():
    features, truth = steps(states("ABCDAB", 200) / 8, 20)
    left, values, _ = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    assert found(left * values) == truth


def test_constant_and_repeated_columns_do_no_harm():
    features, truth = steps(states("ABCA", 2), 60)
    assert found(np.hstack([np.tile(features, 20), np.ones((240, 30))])) == truth


def test_very_wide_features():
    features, truth = steps(states("ABA", 30_000) / 16, 25)
    assert found(features) == truth


def test_detail_scales_the_number_of_boundaries():
    features, _ = steps(states("ABCDEFGHI", 4), 50)
    counts = [segment_events(features, detail=d).n_events for d in (1e-9, 0.5, 1, 2, 1e300)]
    assert counts == [1, 5, 9, 17, 450]
    assert found(noise(0, 300), detail=4) == []


def test_one_column_of_skewed_noise_is_seldom_split():
    draws = (np.random.default_rng(seed).exponential(size=1000) for seed in range(100))
    assert sum(segment_events(values).n_events > 1 for values in draws) <= 5
