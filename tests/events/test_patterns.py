"""Repeating patterns, trends, fill values and the embedding."""

import numpy as np
import pytest
from scipy.signal import sawtooth, square

from reelcut.events.segment import segment_events
from tests.events.signals import noise, states, steps
from tests.events.test_count import found
from tests.oracles import events as oracle


def phases(period, n_cycles):
    return np.arange(period * n_cycles)[:, None] * (2 * np.pi / period)


@pytest.mark.parametrize("wave", [np.sin, sawtooth, square])
@pytest.mark.parametrize("period", [24, 150, 1000])
def test_a_repeating_pattern_is_one_event(wave, period):
    assert found(wave(phases(period, 12)) + 0.05 * noise(0, 12 * period)) == []


@pytest.mark.parametrize("period", [24, 150, 600])
def test_a_change_of_shape_is_a_boundary(period):
    turns = phases(period, 12)
    features = np.vstack([sawtooth(turns, 0.2), sawtooth(turns, 0.8)])
    features += 0.03 * noise(0, len(features))
    assert found(features) == [pytest.approx(12 * period, abs=period)]


def test_a_faint_change_of_shape_is_a_boundary():
    turns = phases(50, 40)
    features = np.sin(turns) + 0.1 * np.sin(3 * turns + np.repeat([0, 1], [1200, 800])[:, None])
    assert found(features + 0.05 * noise(0, 2000)) == [pytest.approx(1200, abs=50)]


def test_states_that_return_at_irregular_times_stay_apart():
    for seed in range(5):
        lengths = np.random.default_rng(seed).integers(30, 200, 20)
        features, truth = steps(states("AB" * 10, 2), lengths, seed=seed)
        assert found(features) == truth


@pytest.mark.parametrize("rise", [3, 50, 5000])
@pytest.mark.parametrize("n_columns", [1, 5])
def test_a_drift_is_one_event(rise, n_columns):
    assert found(np.linspace(0, rise, 700)[:, None] + noise(0, 700, n_columns)) == []


@pytest.mark.parametrize("slopes", [(-0.2, 0.2), (0, 0.3), (3, -1)])
def test_a_trend_has_a_boundary_where_it_turns(slopes):
    features = np.repeat(slopes, [170, 230]).cumsum()[:, None] + noise(0, 400)
    assert found(features) == [pytest.approx(170, abs=8)]


def test_a_step_on_a_drift_is_exact():
    features, truth = steps([0, 12], [130, 370])
    assert found(features + np.linspace(0, 40, 500)[:, None]) == truth


@pytest.mark.parametrize("fill", [999999, -9999, 9.97e36])
@pytest.mark.parametrize("n_columns", [1, 3])
def test_a_fill_value_leaves_the_boundaries(fill, n_columns):
    features, truth = steps(states("ABC", n_columns), 200)
    features[[77, 301], 0] = fill
    assert found(features) == truth


def test_200000_columns_leave_the_boundaries():
    features, truth = steps(states("ABC", 1) * np.ones(200_000) / 8, [12, 20, 16])
    assert found(features) == truth


def test_the_embedding_shows_the_events():
    features, _ = steps(states("ABA", 8), 60)
    embedding = segment_events(features).embedding
    assert (embedding.shape, embedding.dtype) == ((180, 26), np.float32)
    first, second, third = embedding.reshape(3, 60, -1).mean(axis=1)
    assert np.linalg.norm(first - second) > 3 * np.linalg.norm(first - third)


def test_the_papers_embedding_is_what_it_merges():
    events = segment_events(steps(states("ABCA", 8) / 4, 20)[0], n_events=6, method="paper")
    order, _ = oracle.merge_order(events.embedding.astype(float))
    assert events.boundaries.tolist() == sorted(order[:5])
