"""Options, results and their invariants."""

import pickle
from dataclasses import FrozenInstanceError, replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from reelcut.errors import ReelcutError
from reelcut.events.options import PaperEvents
from reelcut.events.segment import segment_events
from reelcut.sources.features import FeatureSource
from reelcut.sources.timeline import Timeline
from tests.events.signals import noise, states, steps
from tests.media import shots

FIELDS = ("boundaries", "strengths", "key_frames", "groups", "change")
METHODS = [None, "paper", PaperEvents(local=True), PaperEvents(window=6, half_patch=3)]


def assert_same(first, second):
    for field in FIELDS:
        np.testing.assert_array_equal(getattr(first, field), getattr(second, field))


def assert_sound(events, n_frames, shortest=1):
    assert events.boundaries.dtype == np.int64
    assert (events.ends - events.starts).min() >= min(shortest, n_frames)
    assert len(events.labels) == len(events.change) == events.n_frames == n_frames
    assert events.labels[events.key_frames].tolist() == list(range(events.n_events))
    assert len(events.strengths) == events.n_events - 1
    for scores in (events.strengths, events.change, events.similarity(9)):
        assert ((scores >= 0) & (scores <= 1)).all()
    firsts = np.unique(events.groups, return_index=True)[1]
    assert events.groups[np.sort(firsts)].tolist() == list(range(len(firsts)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@given(
    features=arrays.arrays(
        st.sampled_from(["f2", "f4", "f8", ">f8", "i1", "i8", "u8", "?"]),
        arrays.array_shapes(min_dims=2, max_dims=2, max_side=40),
        elements={"allow_nan": False, "allow_infinity": False},
    ),
    view=st.sampled_from([np.asarray, np.asfortranarray, np.flipud, lambda a: a[::2, ::2]]),
    shortest=st.integers(1, 6),
    share=st.floats(0, 1),
)
def test_any_features_give_a_sound_result(method, features, view, shortest, share):
    features = view(features)
    features.flags.writeable = False
    events = segment_events(features, method=method, min_frames=shortest)
    assert_sound(events, len(features), shortest)
    assert events.max_events == max(len(features) // shortest, 1)
    n_events = 1 + round(share * (events.max_events - 1))
    assert events.cut(n_events).n_events == n_events
    assert_sound(events.cut(n_events), len(features), shortest)


@pytest.mark.parametrize("method", [None, "paper"])
@pytest.mark.parametrize("shortest", [1, 7])
def test_cut_equals_a_fresh_run(method, shortest):
    features, _ = steps(states("ABCADB", 5) / 5, 70, correlation=0.6)
    options = {"method": method, "min_frames": shortest}
    events = segment_events(features, **options)
    assert_same(events.cut(events.n_events), events)
    for n_events in (1, 2, 6, 13, 60):
        assert_same(
            events.cut(3).cut(n_events), segment_events(features, n_events=n_events, **options)
        )


@pytest.mark.parametrize("shortest", [1, 3, 10])
def test_every_count_that_fits_is_exact(shortest):
    events = segment_events(noise(0, 250, 2, 0.8), min_frames=shortest)
    for n_events in range(1, 250 // shortest + 1, 1 if shortest > 1 else 3):
        result = events.cut(n_events)
        assert result.n_events == n_events
        assert (result.ends - result.starts).min() >= shortest
    with pytest.raises(ReelcutError, match="ask for fewer"):
        events.cut(250 // shortest + 1)


def test_a_small_count_keeps_the_largest_changes():
    features, _ = steps([0, 1, 10, 11, 20, 21], 50, 0.1)
    events = segment_events(features)
    assert events.cut(3).boundaries.tolist() == [100, 200]
    assert events.strengths[[1, 3]].min() > events.strengths[[0, 2, 4]].max() > 0.5


def test_a_large_count_keeps_the_true_boundaries():
    features, truth = steps(np.random.default_rng(0).normal(0, 3, (200, 12)), 30)
    events = segment_events(features, n_events=330)
    true = np.isin(events.boundaries, truth)
    assert true.sum() == 199
    assert events.strengths[true].min() > events.strengths[~true].max()


def test_an_event_below_the_minimum_length_is_absorbed():
    features, _ = steps(states("ABC", 6), [200, 5, 200])
    assert segment_events(features).n_events == 3
    assert segment_events(features, min_frames=50).boundaries.tolist() in ([200], [205])
    assert segment_events(features, min_frames=10**30).n_events == 1


def test_a_short_interruption_below_the_minimum_length_leaves_no_boundary():
    features, truth = steps(states("ABA", 6) * 3, [300, 5, 300])
    assert segment_events(features).boundaries.tolist() == truth
    assert segment_events(features, min_frames=20).n_events == 1


def test_min_seconds_follows_the_frames_own_times():
    features, _ = steps(states("ABCD", 6), 20)
    times = np.cumsum([0, *np.repeat([1.0, 1.0, 0.01, 1.0], 20)])
    source = FeatureSource(features, Timeline(80, times=times))
    events = segment_events(source, min_seconds=20)
    assert events.n_events == events.max_events == 3
    assert all(times[b] - times[a] >= 20 - 1e-6 for a, b in pairwise([*events.starts, 80]))
    assert segment_events(features, fps=10, min_seconds=2).boundaries.tolist() == [20, 40, 60]


def test_change_peaks_at_each_boundary():
    features, truth = steps(states("ABCA", 4), 60)
    change = segment_events(features).change
    assert [t - 30 + change[t - 30 : t + 30].argmax() for t in truth] == truth
    assert change[truth].min() > 4 * change[[30, 90, 150, 210]].max()


def test_the_key_frame_is_typical():
    features = np.r_[np.linspace(-1, 1, 41), np.full(21, 50)]
    events = segment_events(features, n_events=2)
    assert events.key_frames.tolist() == [20, 51]


def test_a_videos_key_frame_is_a_typical_one_that_decodes_soon():
    features = np.r_[np.linspace(-1, 1, 41), np.full(21, 50)][:, None]
    source = FeatureSource(features, Timeline(62, entries=np.array([0, 15, 45])))
    assert segment_events(source, n_events=2).key_frames.tolist() == [15, 45]


@pytest.mark.parametrize("n_columns", [1, 8])
def test_groups_and_similarity_show_what_looks_alike(n_columns):
    events = segment_events(steps(states("ABCBDA", n_columns), 40, 0.5)[0])
    assert events.groups.tolist() == [0, 1, 2, 1, 3, 0]
    similarity = events.similarity(1000)
    assert similarity.shape == (240, 240)
    assert similarity[:40, 200:].mean() > 0.9 > similarity[:40, 40:80].mean()


def test_shot_changes_come_first_at_every_count():
    events = segment_events(shots((20, 13, 20, 17)))
    assert events.boundaries.tolist() == [20, 33, 53]
    assert set(events.cut(3).boundaries) < {20, 33, 53} < set(events.cut(9).boundaries)
    assert segment_events(shots((20, 13, 20, 17)), min_frames=15).n_events == 3


def test_a_memory_map_gives_the_same_result(tmp_path):
    features, _ = steps(states("ABA", 70), 900)
    np.save(tmp_path / "features.npy", features)
    assert_same(segment_events(tmp_path / "features.npy"), segment_events(features))


def test_a_result_is_frozen_prints_and_pickles():
    events = segment_events(np.repeat([0, 5], [37, 63]))
    assert repr(events) == "Events(n_events=2, n_frames=100, boundaries=[37])"
    assert "..." in repr(events.cut(50))
    assert events._repr_png_().startswith(b"\x89PNG")
    assert_same(pickle.loads(pickle.dumps(events)).cut(4), events.cut(4))
    with pytest.raises(FrozenInstanceError):
        events.boundaries = None
    with pytest.raises(ReelcutError, match="saved result"):
        replace(events, hierarchy=None).cut(3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_events": 0}, "n_events must be a whole number"),
        ({"n_events": 2.0}, "n_events must be a whole number"),
        ({"n_events": 21}, "cannot cut 20 frames into 21"),
        ({"n_events": 5, "min_frames": 5}, "at most 4 events"),
        ({"n_events": 2, "detail": 2}, "not both"),
        ({"min_frames": 1.5}, "min_frames must be a whole number"),
        ({"min_seconds": 1}, "needs times"),
        ({"min_seconds": -1, "fps": 1}, "min_seconds must be"),
        ({"detail": 0}, "detail must be"),
        ({"detail": float("nan")}, "detail must be"),
        ({"method": "best"}, "method must be"),
        ({"features": np.mean}, "holds features"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ReelcutError, match=message):
        segment_events(noise(0, 20), **options)


@pytest.mark.parametrize(
    "source", [np.empty((0, 3)), np.empty((3, 0)), [1, np.inf], np.zeros((2,) * 5)]
)
def test_bad_features_are_refused(source):
    with pytest.raises(ReelcutError):
        segment_events(source)
