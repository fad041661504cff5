import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut import segment_events, segment_regions
from reelcut.errors import ReelcutError
from reelcut.sources.opening import open_frames, open_source
from tests.media import shots, write_photos, write_video

FRAMES = shots((20, 20))
BOX = (11, 7, 75, 50)


@pytest.mark.parametrize("kind", ["array", "photos", "video"])
def test_a_crop_is_that_part_of_each_picture(tmp_path, kind):
    source = {
        "array": lambda: FRAMES,
        "photos": lambda: write_photos(tmp_path, FRAMES[:3]),
        "video": lambda: write_video(tmp_path / "a.mp4", FRAMES),
    }[kind]()
    whole, part = open_frames(source), open_frames(source, crop=BOX)
    expected = [frame.image(whole.size)[7:50, 11:75] for frame in whole.frames()]
    np.testing.assert_array_equal([frame.image(part.size) for frame in part.frames()], expected)
    assert (part.timeline.crop, part.timeline.size) == (BOX, (43, 64))
    np.testing.assert_array_equal(next(part.images_at(part.timeline, [2])), expected[2])


@given(st.integers(0, 99), st.integers(0, 99), st.integers(1, 99), st.integers(8, 40))
def test_nothing_outside_the_crop_shows_in_a_thumbnail(left, top, side, small):
    frames = np.full((1, 200, 200), 255, np.uint8)
    frames[:, top : top + side, left : left + side] = 0
    (frame,) = open_frames(frames, crop=(left, top, left + side, top + side)).frames()
    np.testing.assert_array_equal(frame.image((small, small)), np.zeros((small, small, 3)))


def test_both_jobs_see_only_the_crop():
    page = shots((10, 30))
    page[:, 7:50, 11:75] = FRAMES[:, 7:50, 11:75]
    assert segment_events(page, crop=BOX).boundaries.tolist() == [20]
    assert segment_regions(page[:3], crop=BOX).labels.shape == (3, 43, 64)


@pytest.mark.parametrize(
    ("source", "crop", "message"),
    [
        (FRAMES, (0, 0, 129, 72), "which is 128x72"),
        (FRAMES, (50, 0, 40, 72), "left < right"),
        (FRAMES, (0.0, 0.0, 0.5, 0.5), "whole pixels"),
        (FRAMES, "0,0,9,9", "whole pixels"),
        (np.zeros(9), BOX, "applies to pictures"),
    ],
)
def test_bad_crops(source, crop, message):
    with pytest.raises(ReelcutError, match=message):
        open_source(source, crop=crop)
