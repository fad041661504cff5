import pickle

import numpy as np
import pytest

from reelcut import ReelcutError, segment_events
from reelcut.events.footage.scenes import _best_partitions
from reelcut.events.spacing import Spacing
from tests.media import shots, write_photos
from tests.oracles.scenes import best_partition

SIZE = 48, 64


def edit(script, length=25, seed=0):
    """A shot for each letter, from the camera of that name. Each camera pans on."""
    names = sorted(set(script))
    takes = np.split(shots([length + len(script)] * len(names), SIZE, seed), len(names))
    return np.concatenate([takes[names.index(x)][i : i + length] for i, x in enumerate(script)])


def tinted(n_shots, tint, length=20, seed=0):
    grey = shots([length] * n_shots, SIZE, seed).mean(axis=3, keepdims=True)
    return (grey * tint).astype(np.uint8)


def programmes():
    tints = (1, 0.6, 0.4), (0.4, 1, 0.6), (0.6, 0.4, 1)
    return np.concatenate(
        [tinted(n, tint, seed=n) for n, tint in zip((5, 8, 6), tints, strict=True)]
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "script", ["ABAB CDCD", "ABABAB CDCDC EFEF", "ABCABAC DEDED", "ABABABABABABAB CDC"]
)
def test_each_dialogue_is_a_scene(script, seed):
    joins = (25 * np.cumsum([len(part) for part in script.split()]))[:-1].tolist()
    events = segment_events(edit(script.replace(" ", ""), seed=seed), level="scenes")
    assert events.boundaries.tolist() == joins


def test_one_dialogue_of_long_shots_is_one_scene():
    assert segment_events(edit("ABABAB"), level="scenes", fps=2).n_events == 1


def test_a_shot_that_returns_much_later_ties_nothing():
    assert segment_events(edit("ABA"), level="scenes", fps=0.1).n_events == 3


def test_every_way_to_ask_for_fewer_events_groups_the_shots():
    frames = programmes()
    events = segment_events(frames)
    assert events.n_events == 19
    for result in (
        events.cut(3),
        pickle.loads(pickle.dumps(events)).cut(3),
        segment_events(frames, n_events=3),
        segment_events(frames, level="scenes"),
        segment_events(frames, detail=0.1),
        segment_events(frames, min_seconds=3.5, fps=25),
    ):
        assert result.boundaries.tolist() == [100, 260]
        assert result.kinds.tolist() == ["cut", "cut"]


def test_a_minimum_length_joins_a_whole_dialogue_or_none_of_it():
    frames = edit("ABABABABCDCDCDCD")
    assert segment_events(frames, min_seconds=2.5, fps=25).boundaries.tolist() == [200]
    assert segment_events(frames, min_seconds=1, fps=25).n_events == 16


@pytest.mark.parametrize("shortest", [1, 30, 55])
def test_every_count_keeps_the_minimum_length_and_has_kinds(shortest):
    events = segment_events(programmes(), min_frames=shortest)
    for count in range(1, min(events.max_events, 24) + 1):
        cut = events.cut(count)
        assert cut.n_events == count
        assert (cut.ends - cut.starts).min() >= shortest
        assert cut.kinds.tolist() == ["change" if at % 20 else "cut" for at in cut.boundaries]


def test_a_logo_holds_unlike_shots_together():
    frames = shots([20] * 14, SIZE)
    frames[:100, 36:44] = np.arange(64)[:, None] // 4 % 2 * 255
    assert segment_events(frames, n_events=2).boundaries.tolist() == [100]


def test_the_users_features_group_the_shots():
    frames = shots([20] * 6, SIZE)
    frames[:, 0, 0, 0] = np.repeat([0, 10, 100, 110, 100, 120], 20)
    events = segment_events(frames, features=lambda batch: batch[:, 0, 0, 0], n_events=2)
    assert events.boundaries.tolist() == [40]


@pytest.mark.parametrize("burst", [1, 3])
def test_a_photo_stream_is_cut_by_its_colours_and_not_at_every_photo(burst, tmp_path):
    photos = shots([1] * (90 // burst)).repeat(burst, axis=0).mean(axis=3, keepdims=True)
    tints = np.repeat([(1, 0.5, 0.3), (0.3, 1, 0.5), (0.5, 0.3, 1)], 30, axis=0)
    photos = (photos * tints[:, None, None]).astype(np.uint8)
    photos = write_photos(tmp_path, photos) if burst > 1 else photos
    assert segment_events(photos, level="shots").n_events == 1
    events = segment_events(photos, n_events=3)
    assert events.boundaries.tolist() == [30, 60]
    assert events.kinds.tolist() == ["change", "change"]


@pytest.mark.parametrize("shortest", [1, 7])
def test_the_search_finds_the_best_grouping(shortest):
    rng = np.random.default_rng(shortest)
    vectors, weights = rng.normal(size=(9, 3)), rng.uniform(0.5, 2, 9)
    edges = np.cumsum([0, *rng.integers(4, 9, 9)])
    rewards = rng.uniform(0, 2, 10)
    spacing = Spacing(np.arange(edges[-1] + 1) + shortest)
    found = _best_partitions(vectors * weights[:, None], weights, edges, rewards, spacing, 3)
    for count, boundaries in enumerate(found):
        assert boundaries.tolist() == best_partition(
            vectors, weights, edges, rewards, count, shortest
        )


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (shots(), {"level": "objects"}, "'shots' or 'scenes', not 'objects'"),
        (shots(), {"level": ["shots"]}, "'shots' or 'scenes'"),
        (shots(), {"level": "shots", "method": "paper"}, "not both"),
        (np.zeros((20, 2)), {"level": "scenes"}, "holds features"),
    ],
)
def test_a_level_that_cannot_apply_is_refused(source, options, message):
    with pytest.raises(ReelcutError, match=message):
        segment_events(source, **options)


def test_a_dialogue_in_one_set_of_colours_counts_as_much_as_any():
    first, second = np.split(edit("AAAAAABBBBBB"), 2)
    frames = np.concatenate([first, second]).reshape(12, 25, *SIZE, 3)
    frames[1::2] = frames[1::2, :, ::-1, ::-1].copy()
    events = segment_events(np.concatenate(frames), level="scenes")
    assert events.boundaries.tolist() == [150]


def test_a_photo_stream_within_a_video_is_cut_on_its_own():
    stream = [
        tinted(60, tint, length=1, seed=n) for n, tint in enumerate([(1, 0.5, 0.3), (0.3, 1, 0.5)])
    ]
    video = shots([30] * 4, SIZE, seed=5)
    frames = np.concatenate([video[:60], *stream, video[60:]])
    assert segment_events(frames, level="shots").boundaries.tolist() == [30, 60, 180, 210]
    events = segment_events(frames)
    assert events.boundaries.tolist() == [30, 60, 120, 180, 210]
    assert events.kinds[2] == "change"
