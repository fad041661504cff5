import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from reelcut.pictures.canvas import PALETTE
from reelcut.pictures.events import GROUP_COLOURS, NO_COLOUR, events_png, peaks
from reelcut.pictures.regions import overlay, regions_png


def decoded(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def test_the_timeline_has_each_event_in_its_groups_colour():
    picture = decoded(
        events_png(80, np.array([20, 60]), np.array([0, 1, 0]), np.zeros(80), np.eye(8))
    )
    colours = [GROUP_COLOURS[0], NO_COLOUR, NO_COLOUR, GROUP_COLOURS[0]]
    np.testing.assert_array_equal(picture[0, [159, 161, 479, 481]], colours)
    assert (picture[0, [160, 480]] == 255).all()
    square = picture[-640:].astype(int)
    assert square[40, 40].sum() > square[40, 600].sum()


@given(n_frames=st.integers(1, 3000), step=st.integers(1, 3000), similar=st.booleans())
def test_any_events_can_be_drawn(n_frames, step, similar):
    boundaries = np.arange(step, n_frames, step)
    groups, similarity = np.arange(len(boundaries) + 1), np.ones((1, 1)) if similar else None
    picture = decoded(events_png(n_frames, boundaries, groups, np.ones(n_frames), similarity))
    assert picture.shape == (752 if similar else 106, 640, 3)


def test_a_spike_survives_shrinking():
    change = np.zeros(10_000)
    change[7777] = 1
    assert np.flatnonzero(peaks(change, 100)).tolist() == [77]


def test_the_overlay_tints_and_outlines():
    image, labels = np.zeros((4, 8, 3), np.uint8), np.array([[3, 260]], np.int32)
    drawn = overlay(image, labels)
    np.testing.assert_allclose(drawn[0, [0, 7]], PALETTE[[3, 4]] * 0.35, atol=1)
    assert np.flatnonzero((drawn == 255).all(axis=(0, 2))).tolist() == [4]
    assert not image.any()


@given(count=st.integers(1, 7), height=st.integers(1, 50), width=st.integers(1, 2000))
def test_any_regions_can_be_drawn(count, height, width):
    images, labels = (
        np.zeros((count, 3, 5, 3), np.uint8),
        np.zeros((count, height, width), np.int32),
    )
    sheet = decoded(regions_png(list(images), list(labels)))
    assert max(sheet.shape) < 1000
    np.testing.assert_allclose(sheet[0, 0], PALETTE[0] * 0.35, atol=1)


def test_objects_are_tinted_and_tagged_and_their_background_is_not():
    image, labels = np.full((120, 160, 3), 90, np.uint8), np.zeros((120, 160), np.int32)
    labels[60:80, 70:90] = 17
    drawn = overlay(image, labels, has_background=True)
    changed = (drawn != image).any(axis=-1)
    assert changed[60:80, 70:90].all()
    changed[40:82, 50:92] = False
    assert not changed.any()
    tag = drawn[40:59].reshape(-1, 3)
    assert (tag == PALETTE[17]).all(axis=1).any()
    assert tag.max(axis=1).min() < 60  # The digits are black.
