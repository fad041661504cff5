import pickle

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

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


def test_pillow_images():
    np.testing.assert_array_equal(read([Image.fromarray(frame) for frame in FRAMES])[0], FRAMES)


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
        (FRAMES.astype(float), "float in 0-1"),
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


def test_a_tiff_with_channels_as_pages_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", GREY.reshape(3, 2, 20, 30), imagej=True)
    with pytest.raises(ReelcutError, match="one channel"):
        read(tmp_path / "a.tif")


@pytest.mark.parametrize("options", [{}, {"compression": "zlib", "metadata": None}])
def test_a_truncated_tiff_is_never_a_shorter_stack(tmp_path, options):
    tifffile.imwrite(path := tmp_path / "a.tif", FRAMES, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(DamagedError, match=r"a\.tif is damaged"):
        read(path)
    assert read(path, partial=True)[1].partial
