import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelcut import iter_regions
from reelcut.regions.default.cells import find_cells
from reelcut.regions.default.colours import lab_of
from reelcut.regions.objects.method import _fill_notches, _with_scraps
from reelcut.regions.objects.settings import DEFAULTS
from reelcut.regions.objects.tracks import Sighting, Track
from tests.regions.objects.films import BLUE, SIZE, Thing, film, iou, objects
from tests.regions.scenes import pictures, texture, with_noise

cameras = pytest.mark.parametrize("pan", [0, 1], ids=["fixed", "panning"])


def empty(length, **options):
    return film(Thing(np.full(length, -99)), **options)[0]


@cameras
@pytest.mark.parametrize("length", [2, 10, 50, 51])
def test_one_thing_is_one_whole_object(pan, length):
    frames, truth = film(Thing(10 + (pan + 1) * np.arange(length)), pan=pan)
    labels = objects(frames)
    assert labels.dtype == np.int32
    assert labels.max() == 1
    assert min(map(iou, labels == 1, truth == 1, strict=True)) > 0.8


@cameras
@pytest.mark.parametrize(("length", "noise"), [(1, 0), (8, 0), (8, 6), (32, 0), (32, 6)])
def test_no_object_where_nothing_moves(pan, noise, length):
    assert not objects(empty(length, pan=pan, noise=noise)).any()


def test_changing_light_is_no_object():
    gains = np.interp(np.arange(70), [0, 20, 30, 55, 56], [1, 1, 0.6, 0.6, 1.1])
    frames = (empty(70) * gains[:, None, None, None]).clip(0, 255).astype(np.uint8)
    assert not objects(frames).any()


def test_swaying_leaves_are_background():
    frames, truth = film(Thing(5 + 2 * np.arange(60), top=66))
    leaves = texture((50, 70), (50, 110, 40), 5, contrast=40)
    ys, xs = np.indices((50, 70), np.float32)
    for t, frame in enumerate(frames):
        sway = 2 * np.sin(t / 2 + xs / 9 + ys / 7)
        frame[:50, 60:130] = cv2.remap(leaves, xs + sway, ys + sway / 2, cv2.INTER_LINEAR, None, 2)
    labels = objects(frames)
    assert labels.max() == 1
    assert iou(labels == 1, truth == 1) > 0.85


def test_a_near_tree_that_the_camera_passes_is_background():
    tree = Thing(130 - 2 * np.arange(30), top=0, size=(SIZE[0], 20), colour=(80, 55, 30))
    assert not objects(film(tree, pan=2)[0]).any()


def test_a_shadow_is_background():
    frames, truth = film(Thing(5 + 2 * np.arange(55), top=25))
    for frame, thing in zip(frames, truth == 1, strict=True):
        shade = cv2.GaussianBlur(np.roll(thing, (20, 8), (0, 1)).astype(float), (0, 0), 1.5)
        frame[~thing] = (frame * (1 - 0.4 * shade[..., None]))[~thing]
    assert iou(objects(frames) == 1, truth == 1) > 0.8


@cameras
def test_an_object_that_stops_stays_one(pan):
    steps = np.repeat([3, 0, 3], [30, 70, 20])
    frames, truth = film(Thing(20 + np.cumsum(steps)), pan=pan, size=(96, 220))
    labels = objects(frames)
    assert labels.max() == 1
    assert min(map(iou, labels == 1, truth == 1, strict=True)) > 0.7


def test_the_place_that_an_object_leaves_is_background():
    frames, truth = film(Thing(20 + np.cumsum(np.repeat([0, 2], [60, 50]))))
    labels = objects(frames)
    assert labels.max() == 1
    assert iou(labels[65:] == 1, truth[65:] == 1) > 0.8


@cameras
@pytest.mark.parametrize("width", [10, 50], ids=["post", "tree"])
def test_an_object_comes_out_from_behind_a_tree_with_its_id(pan, width):
    tree = Thing(np.full(60, 75), top=0, size=(SIZE[0], width), colour=(80, 55, 30))
    frames, truth = film(Thing(5 + (2 + pan / 2) * np.arange(60)), tree, pan=pan)
    labels = objects(frames)
    assert labels.max() == 1
    assert iou(labels == 1, truth == 1) > 0.75
    assert iou(labels[-5:] == 1, truth[-5:] == 1) > 0.8


def test_an_id_does_not_pass_to_the_next_car():
    frames, truth = film(*(Thing(4 * np.arange(75) - start) for start in (10, 70, 190)))
    labels = objects(frames)
    assert labels.max() == 3
    assert min(iou(labels == car, truth == car) for car in (1, 2, 3)) > 0.8


@pytest.mark.parametrize("speed", [0.5, 1, 2])
def test_an_object_keeps_its_id_to_the_edge_of_the_frame(speed):
    frames, _ = film(Thing(20 + speed * np.arange(50 / speed)), size=(64, 64))
    assert objects(frames).max() == 1


@cameras
def test_objects_that_cross_keep_their_ids(pan):
    times = np.arange(50)
    things = Thing(5 + (2 + pan) * times), Thing(125 - 2 * times + pan * times, 42, colour=BLUE)
    frames, truth = film(*things, pan=pan)
    labels = objects(frames)
    assert labels.max() == 2
    assert min(iou(labels[-8:] == thing, truth[-8:] == thing) for thing in (1, 2)) > 0.8


@cameras
def test_a_small_slow_walker_counts_beside_a_fast_car(pan):
    times = np.arange(40)
    walker = Thing(150 + (0.5 + pan) * times, top=30, size=(16, 7), colour=(40, 40, 60))
    car = Thing(10 + (4 + pan) * times, top=130, size=(40, 70))
    frames, truth = film(walker, car, pan=pan, size=(240, 320))
    labels = objects(frames)
    assert labels.max() == 2
    assert iou(labels == 1, truth == 1) > 0.6


@pytest.mark.parametrize("top", [40, 90], ids=["inside", "cut by the edge"])
@pytest.mark.parametrize("speed", [0.15, 0.3])
def test_a_thing_that_barely_moves_is_found_whole(top, speed):
    thing = Thing(240 + 4 * speed * np.arange(12), top=4 * top, size=(280, 240))
    frames, truth = film(thing, size=(640, 880))
    frames = np.stack([cv2.resize(f, (220, 160), interpolation=cv2.INTER_AREA) for f in frames])
    assert iou(objects(frames) == 1, truth[:, 2::4, 2::4] == 1) > 0.9


@cameras
def test_objects_of_one_colour_that_cross_keep_their_ids(pan):
    times = np.arange(50)
    things = Thing(5 + (2 + pan) * times), Thing(125 - 2 * times + pan * times, 42)
    frames, truth = film(*things, pan=pan)
    labels = objects(frames)
    assert labels.max() == 2
    assert min(iou(labels[-8:] == thing, truth[-8:] == thing) for thing in (1, 2)) > 0.8


@pytest.mark.parametrize(("score", "length", "shown"), [(4, 3, True), (0.5, 8, False)])
def test_a_track_is_shown_by_its_evidence_and_not_by_its_age(score, length, shown):
    def sighting(time):
        box, velocity = np.float32([[0, 0], [9, 9]]) + 3 * time, np.float32([3, 3])
        return Sighting(81, box, velocity, 4.3, 0 * velocity, score, np.ones(1), 0, 0)

    track = Track(sighting(0))
    for time in range(length):
        track.see(sighting(time))
    assert track.is_object(100, DEFAULTS) == shown


def test_a_scrap_joins_only_an_object_that_it_hangs_on():
    cells = find_cells(lab_of(np.zeros((1, 7, 3), np.uint8)), 1)
    ids, foreground = np.uint32([0, 0, 5, 0, 0, 0, 0]), np.bool_([0, 1, 1, 1, 1, 0, 1])
    assert _with_scraps(ids, foreground, cells).tolist() == [0, 5, 5, 5, 5, 0, 0]


def test_notches_are_filled_but_not_wide_gaps_or_other_objects():
    labels = np.zeros((30, 50), np.uint32)
    labels[10:20, 10:40], labels[10:20, 35] = 70_000, 1
    labels[10:15, 20:25] = 0
    expected = labels.copy()
    labels[10:15, 13:17] = 0
    _fill_notches(labels, 2)
    assert np.array_equal(labels, expected)


def test_a_shaking_camera_still_has_a_backdrop():
    frames, truth = film(Thing(10 + 2 * np.arange(60)), size=(104, 168))
    corners = np.random.default_rng(0).integers(2, 6, (60, 2))
    frames, truth = (
        np.stack([frame[y : y + 96, x : x + 160] for frame, (x, y) in zip(a, corners, strict=True)])
        for a in (frames, truth)
    )
    assert iou(objects(frames) == 1, truth == 1) > 0.85


def test_no_id_crosses_a_cut():
    frames, truth = film(Thing(10 + 2 * np.arange(40)))
    frames[20:] = np.where(truth[20:, ..., None], frames[20:], texture(SIZE, (30, 30, 200), 7))
    labels = objects(frames)
    assert iou(labels[:20] == 1, truth[:20] == 1) > 0.8
    assert iou(labels[20:] == 2, truth[20:] == 1) > 0.8


def test_borders_are_at_full_size():
    thing = Thing(101 + 7 * np.arange(6), top=203, size=(151, 177))
    frames, truth = film(thing, size=(540, 960))
    assert iou(objects(frames) == 1, truth == 1) > 0.97


def test_it_streams():
    read = itertools.count()
    frames = (frame for frame, _ in zip(itertools.cycle(empty(4, size=(32, 48))), read))
    stream = iter_regions(frames, level="objects")
    assert len(list(itertools.islice(stream, 130))) == 130
    assert next(read) < 130 + 100


@settings(max_examples=25, deadline=None)
@given(pictures(longest=20), st.sampled_from([1, 2, 3, 35]), st.integers(0, 2))
def test_any_tiny_clip_gets_ids_without_gaps(picture, length, step):
    frames = with_noise(np.stack([np.roll(picture, step * t, 1) for t in range(length)]), step)
    labels = objects(frames)
    assert labels.shape == frames.shape[:3]
    assert set(np.unique(labels)) | {0} == set(range(labels.max() + 1))
