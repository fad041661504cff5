import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps, ImageSequence

from reelcut.errors import DamagedError, ReelcutError
from reelcut.sources.opening import open_frames, open_source
from tests.media import shots
from tests.sources.test_video import error_from, read

FRAMES = shots((3, 3), (20, 30))
GREY = FRAMES[..., 1]
FORMS = {
    "uint8": lambda frames: frames,
    "uint16": lambda frames: frames.astype(np.uint16) * 257,
    "big-endian": lambda frames: (frames.astype(np.uint16) * 257).astype(">u2"),
    "int64": lambda frames: frames.astype(np.int64),
    "float16": lambda frames: (frames / 255).astype(np.float16),
    "float64": lambda frames: frames / 255,
    "fortran": np.asfortranarray,
    "backwards": lambda frames: frames[:, ::-1, ::-1].copy()[:, ::-1, ::-1],
}


@given(
    st.sampled_from(list(FORMS)),
    st.sampled_from([np.asarray, list, iter]),
    st.sampled_from([(), (1,), (3,), (4,)]),
    st.tuples(st.integers(1, 3), st.integers(1, 40), st.integers(4, 40)),
)
def test_every_form_of_frames_gives_the_same_pictures(form, wrap, channels, shape):
    frames = np.random.default_rng(0).integers(0, 256, shape + channels, np.uint8)
    frames.flat[0] = 255
    expected = np.broadcast_to(frames.reshape(*shape, -1)[..., :3], (*shape, 3))
    np.testing.assert_array_equal(read(wrap(FORMS[form](frames)))[0], expected)


def test_twelve_bits_in_sixteen_use_the_whole_range():
    assert error_from(read(FRAMES.astype(np.uint16) * 16)[0], FRAMES) < 1


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "CMYK", "YCbCr", "LA", "1"])
def test_colour_modes_from_pillow_and_from_tiff(tmp_path, mode):
    first, *rest = images = [Image.fromarray(frame).convert(mode) for frame in FRAMES]
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest)
    for source in (images, tmp_path / "a.tif"):
        assert error_from(read(source)[0], np.stack([one.convert("RGB") for one in images])) < 1


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_white_as_zero_from_pillow_and_from_tiff(tmp_path, scale):
    tifffile.imwrite(path := tmp_path / "a.tif", ~(GREY * scale), photometric="miniswhite")
    with Image.open(path) as image:
        for source in (path, ImageSequence.Iterator(image)):
            np.testing.assert_array_equal(read(source)[0][..., 0], GREY)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientations_from_pillow_and_from_tiff(tmp_path, orientation):
    image = Image.fromarray(FRAMES[0])
    image.getexif()[274] = orientation
    tifffile.imwrite(path := tmp_path / "a.tif", FRAMES[0], extratags=[(274, "H", 1, orientation)])
    with Image.open(path) as opened:
        for source in ([image], [opened], path, tmp_path):
            np.testing.assert_array_equal(read(source)[0][0], ImageOps.exif_transpose(image))


def spoilt(frames, where, value):
    frames[where] = value
    return frames


DEEP = {
    "offset": FRAMES.astype(np.uint16) + 20_000,
    "dim": FRAMES.astype(np.uint16) // 8,
    "ten bits": FRAMES.astype(np.uint16) * 4,
    "hot pixel": spoilt(FRAMES.astype(np.uint16) * 4, np.s_[:, 5, 7], 65535),
    "hot column": spoilt(FRAMES.astype(np.uint16) * 4, np.s_[:, :, 7], 65535),
    "signed": FRAMES.astype(np.int16) * 9 - 1000,
    "an offset beyond float32": FRAMES / 100 + 1e9,
    "wide counts": FRAMES.astype(np.uint32) + 3_000_000_000,
    "float counts": FRAMES.astype(np.float32) * 3 + 9000,
}


@pytest.mark.parametrize("kind", DEEP)
def test_deep_frames_get_one_robust_range_in_any_form(tmp_path, kind):
    (tmp_path / "folder").mkdir()
    tifffile.imwrite(tmp_path / "a.tif", DEEP[kind], photometric="rgb")
    for number, frame in enumerate(DEEP[kind]):
        tifffile.imwrite(tmp_path / f"folder/{number}.tif", frame, photometric="rgb")
    pictures = read(DEEP[kind])[0]
    assert pictures[:, :, 9:].std() > 0.9 * FRAMES.std()
    assert np.corrcoef(pictures[:, :, 9:].ravel(), FRAMES[:, :, 9:].ravel())[0, 1] > 0.99
    for source in (list(DEEP[kind]), tmp_path / "a.tif", tmp_path / "folder"):
        np.testing.assert_array_equal(read(source)[0], pictures)


def test_a_dropped_frame_does_not_set_the_range():
    frames = np.concatenate([DEEP["offset"]] * 2)
    np.testing.assert_array_equal(read(spoilt(frames.copy(), 3, 0))[0][4:], read(frames)[0][4:])


@pytest.mark.parametrize("wrap", [np.asarray, iter])
def test_fps_gives_times_and_ranges(wrap):
    pictures, timeline = read(wrap(FRAMES), fps=2, start=0.5, end=2)
    np.testing.assert_array_equal(pictures, FRAMES[1:4])
    assert (timeline.first_frame, timeline.times.tolist()) == (1, [0.5, 1, 1.5, 2])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (FRAMES[0], "add a time axis"),
        (FRAMES[None], "shape"),
        (FRAMES[..., :2], "shape"),
        (FRAMES[:0], "empty"),
        (FRAMES[:, :0], "empty"),
        (iter([]), "empty"),
        ([], "empty"),
        (iter(FRAMES.astype(float)), "float in 0-1"),
        (FRAMES * np.nan, "frame 0.*NaN"),
        (np.array([[0, 1], [2, np.inf]]), "row 1, column 1"),
        (np.ma.masked_all(3), "all are missing"),
        (np.zeros(4, complex), "real numbers"),
        ([[1, 2], [3]], "differ in length"),
        (np.zeros((9, 2)), "not frames"),
        (np.broadcast_to(np.uint8(0), (1, 20_000, 20_000)), "over the limit"),
        (np.broadcast_to(0.0, (10**8, 2)), "over the limit"),
        (None, "not NoneType"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(ReelcutError, match=message):
        read(source)


def test_an_iterator_is_read_once_and_may_change_size():
    source = open_frames(iter([FRAMES[0], FRAMES[1, :9]]))
    source.require_one_size()
    with pytest.raises(ReelcutError, match="frame 1 is 30x9"):
        list(source.frames())
    with pytest.raises(ReelcutError, match="only once"):
        list(source.frames())


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="n_event"):
        open_source(FRAMES, n_event=3)


def test_numpy_files(tmp_path):
    values = np.arange(12.0).reshape(6, 2)
    np.save(tmp_path / "a.npy", values)
    np.savez(tmp_path / "one.npz", values)
    np.savez(tmp_path / "named.npz", other=[1], features=values)
    for name in ("a.npy", "one.npz", "named.npz"):
        np.testing.assert_array_equal(open_source(tmp_path / name).values, values)
    np.savez(tmp_path / "two.npz", a=values, b=values)
    with pytest.raises(ReelcutError, match="'features'"):
        open_source(tmp_path / "two.npz")


def test_a_npy_file_that_was_appended_to_is_not_read_in_part(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        np.save(file, [1, 2])
        np.save(file, [3, 4])
    with pytest.raises(ReelcutError, match="longer than its header"):
        open_source(tmp_path / "a.npy")


@pytest.mark.parametrize("shape", [(10**8, 2), (2, 20_000, 20_000), (10**6, 10**4)])
def test_a_npz_file_is_refused_by_its_header(tmp_path, shape):
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive, archive.open("a.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(ReelcutError, match="over the limit"):
        open_source(tmp_path / "a.npz")


@pytest.mark.parametrize("wrap", [str, Path])
def test_a_url_is_called_one(wrap):
    with pytest.raises(ReelcutError, match="is a URL"):
        open_source(wrap("https://example.invalid/a.mp4"))


@pytest.mark.parametrize("name", ["a.h5", "a.XLSX", "a.pdf", "a.npy.gz", "a.nd2"])
def test_a_kind_of_file_that_is_not_read_is_called_one(tmp_path, name):
    (tmp_path / name).write_bytes(b"something")
    with pytest.raises(ReelcutError, match="a kind of file that reelcut does not read"):
        open_source(tmp_path / name)


def test_nothing_is_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.save(tmp_path / "a.npy", np.array([Trap()]))
    np.savez(tmp_path / "b.npz", np.array([Trap()]))
    for name in ("c.npy", "d.pkl"):
        (tmp_path / name).write_bytes(pickle.dumps(Trap()))
    for name in ("a.npy", "b.npz", "c.npy", "d.pkl"):
        with pytest.raises(ReelcutError, match="pickle"):
            open_source(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("stack", "options"),
    [
        (FRAMES, {}),
        (FRAMES, {"imagej": True}),
        (FRAMES, {"compression": "zlib", "metadata": None}),
        (FRAMES.transpose(0, 3, 1, 2), {"photometric": "rgb", "planarconfig": "separate"}),
        (GREY.astype(np.uint16) * 257, {"imagej": True}),
        (GREY, {"imagej": True, "truncate": True}),
    ],
)
def test_tiff_stacks(tmp_path, stack, options):
    tifffile.imwrite(tmp_path / "stack.tif", stack, **options)
    expected = FRAMES if stack.ndim == 4 else GREY[..., None].repeat(3, 3)
    np.testing.assert_array_equal(read(tmp_path / "stack.tif")[0], expected)


def test_lzw_tiff_as_image_editors_save_it(tmp_path):
    first, *rest = map(Image.fromarray, FRAMES)
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest, compression="tiff_lzw")
    np.testing.assert_array_equal(read(tmp_path / "a.tif")[0], FRAMES)


@pytest.mark.parametrize(
    ("stacks", "axes", "kind"),
    [
        ([GREY.reshape(3, 2, 20, 30)], "TCYX", {"imagej": True}),
        ([GREY[:3]], "CYX", {"imagej": True}),
        ([GREY], "CYX", {"ome": True}),
        ([GREY], "RYX", {}),
        ([GREY, GREY], "TYX", {"ome": True}),
        (GREY, "YX", {"ome": True}),
    ],
)
def test_tiff_channels_and_positions_are_not_time(tmp_path, stacks, axes, kind):
    with tifffile.TiffWriter(tmp_path / "a.tif", **kind) as file:
        for stack in stacks:
            file.write(stack, metadata={"axes": axes})
    with pytest.raises(ReelcutError, match="one channel"):
        read(tmp_path / "a.tif")


def test_many_channels_that_are_shown_together_are_not_time(tmp_path):
    about = {"axes": "CYX", "mode": "composite"}
    tifffile.imwrite(path := tmp_path / "a.tif", GREY, imagej=True, metadata=about)
    path.write_bytes(path.read_bytes().replace(b"ImageJ=1.11a", b"ImageJ=1.54f"))
    with pytest.raises(ReelcutError, match="one channel"):
        read(path)


def test_a_tiff_that_ends_within_its_last_picture_is_damaged(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", GREY[0], metadata=None)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(DamagedError, match="frame 0"):
        read(path)


@pytest.mark.parametrize("link", [8, 0])
def test_a_chain_of_tiff_pages_that_loops_or_stops_is_damage(tmp_path, link):
    tifffile.imwrite(path := tmp_path / "a.tif", GREY, imagej=True)
    with tifffile.TiffFile(path, mode="r+b") as file:
        file.filehandle.seek(file.pages[2].offset + 2 + 12 * len(file.pages[2].tags))
        file.filehandle.write(struct.pack("<I", link))
    with pytest.raises(DamagedError):
        read(path)


def test_a_tiff_whose_link_was_wiped_with_its_tags_is_damaged(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", GREY, metadata=None)
    with tifffile.TiffFile(path, mode="r+b") as file:
        file.filehandle.seek(file.pages[3].offset + 2 + 12 * (len(file.pages[3].tags) - 1))
        file.filehandle.write(bytes(16))
    with pytest.raises(DamagedError, match="frame 4"):
        read(path)


def test_two_channels_in_one_page_both_show(tmp_path):
    options = {"photometric": "minisblack", "planarconfig": "contig"}
    tifffile.imwrite(tmp_path / "a.tif", FRAMES[..., :2], **options)
    np.testing.assert_array_equal(read(tmp_path / "a.tif")[0], FRAMES[..., [0, 1, 0]])


def test_tiff_pages_that_were_appended_are_time(tmp_path):
    for frame in FRAMES:
        tifffile.imwrite(tmp_path / "a.tif", frame, append=True)
    np.testing.assert_array_equal(read(tmp_path / "a.tif")[0], FRAMES)


@pytest.mark.parametrize("options", [{}, {"compression": "zlib", "metadata": None}])
def test_a_truncated_tiff_is_never_a_shorter_stack(tmp_path, options):
    tifffile.imwrite(path := tmp_path / "a.tif", FRAMES, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(DamagedError, match=r"a\.tif is damaged"):
        read(path)
    assert read(path, partial=True)[1].partial
