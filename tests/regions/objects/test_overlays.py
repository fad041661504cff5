"""What editors put around and over the picture."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelcut import segment_regions
from reelcut.regions.default.bars import Bars, with_bars, without_bars
from tests.regions.objects.films import GROUND, Thing, film, iou, objects
from tests.regions.scenes import texture


def barred(clip, top, left):
    return np.pad(clip, [(0, 0), (top, top), (left, left), (0, 0)][: clip.ndim])


@pytest.mark.parametrize(("top", "left"), [(24, 0), (0, 150), (12, 20)])
def test_black_bars_are_no_still_background(top, left):
    frames, truth = film(Thing(10 + 3 * np.arange(35)), pan=2)
    found = segment_regions(barred(frames, top, left), level="objects")
    assert found.n_regions == 2
    assert iou(found.labels == 1, barred(truth, top, left) == 1) > 0.85


def test_bars_around_a_large_picture_leave_its_borders_and_speed():
    frames, truth = film(Thing(101 + 7 * np.arange(6), top=203, size=(151, 177)), size=(540, 420))
    found = segment_regions(barred(frames, 0, 270), level="objects")
    assert iou(found.labels == 1, barred(truth, 0, 270) == 1) > 0.95
    assert found.to_pandas()["own_speed"].tolist() == pytest.approx([0, 7], abs=0.5)


def test_subtitles_in_a_bar_are_background():
    frames, truth = film(Thing(10 + 3 * np.arange(35)), pan=2)
    frames = barred(frames, 24, 0)
    for frame in [*frames[:10], *frames[20:]]:
        cv2.putText(frame, "Go on, then", (30, 138), 0, 0.5, (255, 255, 255))
    labels = objects(frames)
    assert labels.max() == 1
    assert iou(labels == 1, barred(truth, 24, 0) == 1) > 0.85


def test_bars_count_from_when_they_show_until_they_are_filled():
    picture, bars = texture((60, 80), GROUND, 0), Bars()
    boxed = barred(picture[None, 10:50], 10, 0)[0]
    frames = boxed // 20, boxed, boxed // 20, picture
    assert [(bars.see(frame), bars.widths) for frame in frames] == [
        (False, (0, 0)),
        (True, (11, 0)),
        (False, (11, 0)),
        (True, (0, 0)),
    ]


def test_the_dark_around_a_lit_thing_is_no_bar():
    for top in range(0, 40, 2):
        image = np.zeros((60, 80, 3), np.uint8)
        image[top : top + 20, 25:55] = 200
        assert not Bars().see(image)


@settings(max_examples=50, deadline=None)
@given(st.tuples(*[st.integers(8, 300)] * 2), st.tuples(*[st.floats(0, 0.375)] * 2))
def test_bars_go_back_where_they_were(size, shares):
    image = np.arange(1, 1 + np.prod(size), dtype=np.uint32).reshape(size)
    whole = with_bars(*without_bars(image, np.array(shares)), 0)
    assert whole.shape == size
    assert ((whole == image) | (whole == 0)).all()


@pytest.mark.parametrize(("top", "is_object"), [(4, False), (50, True)], ids=["logo", "followed"])
def test_what_keeps_its_place_in_a_pan_is_a_logo_only_near_the_edge(top, is_object):
    frames, _ = film(Thing(90 + 2 * np.arange(30), top, (20, 28)), pan=2, size=(128, 208))
    assert objects(frames).max() == is_object
