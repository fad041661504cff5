import struct
import sys

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image

from reelcut.errors import DamagedError, ReelcutError
from reelcut.sources.opening import open_frames
from tests.media import shots, write_photo, write_photos
from tests.sources.test_video import error_from, read

FRAMES = shots((4, 4, 4))


def test_natural_order_in_any_case_without_stray_files(tmp_path):
    names = [f"{['IMG', 'img'][n % 2]}_{n + 1}.{['JPG', 'jpeg', 'Png'][n % 3]}" for n in range(12)]
    for name, picture in zip(names, FRAMES, strict=True):
        write_photo(tmp_path / name, picture)
    for stray in ("._IMG_2.JPG", "Thumbs.db", "IMG_3.xmp", "IMG_4.MOV"):
        (tmp_path / stray).write_text("stray")
    (tmp_path / "album.jpg").mkdir()
    pictures, timeline = read(tmp_path)
    assert timeline.names == tuple(names)
    assert (timeline.times, timeline.captured) == (None, None)
    assert error_from(pictures, FRAMES) < 4


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
def test_photos_are_turned_upright(tmp_path, suffix, orientation, turns):
    write_photo(tmp_path / f"a.{suffix}", np.rot90(FRAMES[0], turns), orientation=orientation)
    assert error_from(read(tmp_path)[0][0], FRAMES[0]) < 4


def test_capture_times_set_the_order_and_the_times(tmp_path):
    write_photo(tmp_path / "IMG_0001.jpg", FRAMES[0], captured="2024:05:01 10:01:00")
    write_photo(tmp_path / "IMG_9999.jpg", FRAMES[5], captured="2024:05:01 10:00:30")
    _, timeline = read(tmp_path)
    assert timeline.names == ("IMG_9999.jpg", "IMG_0001.jpg")
    assert timeline.captured == ("2024-05-01T10:00:30", "2024-05-01T10:01:00")
    assert timeline.times.tolist() == [0, 30, 60]
    assert read(tmp_path, start=10)[1].names == ("IMG_0001.jpg",)

    for name in ("IMG_5000.jpg", "IMG_5001.jpg"):
        write_photo(tmp_path / name, FRAMES[9], captured="0000:00:00 00:00:00")
    _, timeline = read(tmp_path)
    assert (timeline.names[0], timeline.times) == ("IMG_0001.jpg", None)


@pytest.mark.parametrize("undated", range(2, 6))
def test_a_photo_without_a_time_stays_between_its_neighbours(tmp_path, undated):
    names = tuple(f"{['IMG', 'DSC'][minute % 2]}_{minute}.jpg" for minute in range(8))
    for minute, name in enumerate(names):
        captured = None if minute == undated else f"2024:05:01 10:0{minute}:00"
        write_photo(tmp_path / name, FRAMES[0], captured=captured)
    timeline = read(tmp_path)[1]
    assert (timeline.names, timeline.captured[undated]) == (names, "")
    assert timeline.times[undated] == 60 * undated


@pytest.mark.parametrize("zoneless", range(8))
def test_a_photo_without_a_zone_borrows_one(tmp_path, zoneless):
    for minute in range(8):
        hour, offset = (10, "+02:00") if minute < 4 else ("09", "+01:00")
        write_photo(
            tmp_path / f"{minute}.jpg",
            FRAMES[0],
            captured=f"2024:05:01 {hour}:0{minute}:00",
            offset=None if minute == zoneless else offset,
        )
    assert read(tmp_path)[1].times[:-1].tolist() == list(range(0, 480, 60))


def test_a_badly_typed_tag_is_no_damage(tmp_path):
    def tag(number, kind, value):
        return struct.pack("<HHI4s", number, kind, 1 if kind == 3 else 4, value)

    tags = tag(274, 3, b"\6") + tag(282, 2, b"abc") + tag(306, 3, b"\7") + tag(34665, 2, b"xyz")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 4) + tags + bytes(4)
    Image.fromarray(np.rot90(FRAMES[0])).save(tmp_path / "a.jpg", exif=exif, quality=95)
    assert error_from(read(tmp_path)[0][0], FRAMES[0]) < 4


def test_ten_bit_colour_in_a_png(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), FRAMES[0, ..., ::-1].astype(np.uint16) * 4)
    assert error_from(read(tmp_path)[0][0], FRAMES[0]) < 1


def test_a_stack_in_a_folder_is_not_one_photo(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", FRAMES)
    with pytest.raises(ReelcutError, match="is a stack"):
        read(tmp_path)


def test_time_zones_count(tmp_path):
    write_photo(tmp_path / "a.jpg", FRAMES[0], captured="2024:05:01 10:00:00", offset="+00:00")
    write_photo(tmp_path / "b.jpg", FRAMES[0], captured="2024:05:01 11:00:00", offset="+02:00")
    assert read(tmp_path)[1].names == ("b.jpg", "a.jpg")


def test_a_range_needs_times(tmp_path):
    write_photos(tmp_path, FRAMES)
    with pytest.raises(ReelcutError, match="--fps"):
        read(tmp_path, start=1)
    assert read(tmp_path, start=1, end=2, fps=2)[1].names == ("IMG_3.jpg", "IMG_4.jpg")


def test_mixed_sizes_are_read_but_do_not_line_up(tmp_path):
    write_photo(write_photos(tmp_path, FRAMES[:2]) / "IMG_3.jpg", FRAMES[2, :40])
    assert read(tmp_path)[0].shape == (3, 72, 128, 3)
    with pytest.raises(ReelcutError, match=r"IMG_3\.jpg is 128x40"):
        open_frames(tmp_path).require_one_size()


@pytest.mark.parametrize("kept", [0, 10, 2000])
def test_an_unreadable_photo_is_named_or_left_out(tmp_path, kept):
    broken = write_photos(tmp_path, FRAMES) / "IMG_5.jpg"
    broken.write_bytes(broken.read_bytes()[:kept])
    with pytest.raises(DamagedError, match=r"IMG_5\.jpg.*--partial"):
        read(tmp_path)
    _, timeline = read(tmp_path, partial=True)
    assert (timeline.n_frames, "IMG_5.jpg" in timeline.damage) == (11, True)


@pytest.mark.parametrize("white", [4095, 65535])
def test_sixteen_bit_photos_keep_their_range(tmp_path, white):
    grey = FRAMES[0, ..., 0]
    Image.fromarray((grey / 255 * white).astype(np.uint16)).save(tmp_path / "a.png")
    assert error_from(read(tmp_path)[0][0, ..., 1], grey) < 1


def test_heic_is_read_or_asks_for_its_extra(tmp_path, monkeypatch):
    pillow_heif.from_pillow(Image.fromarray(FRAMES[0])).save(tmp_path / "a.HEIC", quality=95)
    assert error_from(read(tmp_path)[0][0], FRAMES[0]) < 4
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ReelcutError, match="'heic' extra"):
        read(tmp_path)


def test_a_folder_without_photos(tmp_path):
    with pytest.raises(ReelcutError, match="no photos"):
        read(tmp_path)
