import itertools
import threading
import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from reelcut.errors import ReelcutError
from reelcut.regions import segment
from reelcut.regions.default.frames import cell_frames
from reelcut.regions.options import PaperRegions
from reelcut.regions.segment import iter_regions, segment_regions, stream_regions
from reelcut.sources.opening import open_frames
from tests.media import shots, write_video
from tests.oracles.cells import in_order, parts
from tests.regions.scenes import best_overlap, moving_disc, pictures, texture, with_noise


def stray_share(frames, source):
    """The share of pixels with no path, in space or along the flow, to most of their region."""
    labels = np.array([frame.labels for frame in frames])
    nodes = np.arange(labels.size).reshape(labels.shape)
    pairs = [(nodes[:, 1:], nodes[:, :-1]), (nodes[:, :, 1:], nodes[:, :, :-1])]
    ys, xs = np.indices(labels.shape[1:])
    for number, frame in enumerate(list(cell_frames(source, None))[1:]):
        dx, dy = np.rint(frame.motion.flow[frame.cells.labels]).astype(int).transpose(2, 0, 1)
        origins = nodes[number, (ys - dy).clip(0, ys.max()), (xs - dx).clip(0, xs.max())]
        pairs.append((nodes[number + 1], origins))
    firsts, seconds = (np.concatenate([pair[end].ravel() for pair in pairs]) for end in (0, 1))
    same = labels.ravel()[firsts] == labels.ravel()[seconds]
    links = coo_array((same[same], (firsts[same], seconds[same])), shape=(labels.size,) * 2)
    pieces = connected_components(links, directed=False)[1].reshape(labels.shape)
    return (
        1 - sum(np.bincount(pieces[labels == own]).max() for own in np.unique(labels)) / labels.size
    )


@pytest.mark.parametrize("pan", [0, 2])
def test_an_object_and_its_background_are_found_with_no_count(pan):
    frames, masks = moving_disc(10, pan=pan)
    regions = segment_regions(frames)
    assert regions.n_regions <= 3
    assert best_overlap(regions.labels, masks) > 0.98


def test_motion_alone_reveals_a_camouflaged_object():
    frames, masks = moving_disc(10, colour=(90, 120, 130))
    assert best_overlap(segment_regions(frames).labels, masks) > 0.85


@pytest.mark.parametrize("sigma", [0, 3])
def test_a_flat_video_is_one_region(sigma):
    assert segment_regions(with_noise(np.full((64, 40, 56, 3), 128), sigma)).n_regions == 1


@pytest.mark.parametrize("sigma", [0, 4])
def test_flow_that_spills_onto_a_plain_background_makes_no_region(sigma):
    _, masks = moving_disc(12)
    disc = np.where(masks[..., None], [220, 50, 50], 40)
    for seed in range(5):
        regions = segment_regions(with_noise(disc, sigma, seed))
        assert regions.n_regions == 2
        assert best_overlap(regions.labels, masks) > 0.99


def test_a_small_still_shape_on_a_plain_ground_is_a_region():
    frames = np.full((10, 120, 160, 3), 40, np.uint8)
    frames[:, 20:35, 20:35] = 220, 50, 50
    assert np.array_equal(segment_regions(frames).labels, frames[..., 0] > 40)


@pytest.mark.parametrize(("n_frames", "count"), [(10, 1), (10, 7), (10, 400), (2, 3000), (50, 40)])
def test_a_clip_of_one_window_has_exactly_the_count(n_frames, count):
    regions = segment_regions(moving_disc(n_frames, (64, 96))[0], n_regions=count)
    assert regions.n_regions == len(np.unique(regions.labels)) == count


@pytest.mark.parametrize("count", [3, 60])
def test_a_long_clip_has_about_the_count_at_a_time(count):
    labels = segment_regions(moving_disc(130, (64, 96), pan=1)[0], n_regions=count).labels
    alive = np.array([len(np.unique(frame)) for frame in labels])
    assert alive.mean() == pytest.approx(count, rel=0.15)
    assert abs(alive - count).max() <= max(0.3 * count, 1)


def test_a_large_count_holds_where_small_regions_are_short_lived():
    frames = with_noise(shots([56], (96, 128)), 8)
    alive = [len(np.unique(frame)) for frame in iter_regions(frames, n_regions=1500)]
    assert np.mean(alive) == pytest.approx(1500, rel=0.15)


def test_detail_moves_between_coarse_and_fine():
    frames = shots([8])
    counts = [segment_regions(frames, detail=detail).n_regions for detail in (0.01, 1, 4, 16)]
    assert counts[0] == 1
    assert counts == sorted(set(counts))


@pytest.mark.parametrize("count", [None, 50])
def test_regions_are_connected_and_free_of_specks(count):
    source = open_frames(with_noise(moving_disc(10, pan=1)[0], 5))
    frames = list(stream_regions(source, n_regions=count))
    assert stray_share(frames, source) == 0
    sizes = np.concatenate([np.bincount(parts(frame.labels).ravel()) for frame in frames])
    assert sizes.min() >= 4


@pytest.mark.parametrize("count", [None, 2])
def test_an_object_keeps_its_id_across_windows_and_sharp_turns(count):
    frames, masks = moving_disc(150)
    assert best_overlap(segment_regions(frames, n_regions=count).labels, masks) > 0.97


def test_an_object_keeps_its_id_through_a_turn_when_the_count_has_room_to_spare():
    frames, masks = moving_disc(70, speed=3, seed=3)
    assert best_overlap(segment_regions(frames, n_regions=3).labels, masks) > 0.9


def test_no_id_passes_from_an_object_to_its_background():
    frames, masks = moving_disc(110, (64, 96), pan=1, seed=1)
    labels = segment_regions(frames, n_regions=80).labels
    inside, outside = (np.bincount(labels[m], minlength=labels.max() + 1) for m in (masks, ~masks))
    assert np.minimum(inside, outside).sum() < 0.01 * masks.sum()


def test_an_object_that_stops_keeps_its_id():
    frames, masks = moving_disc(15)
    order = np.minimum(np.arange(180), 14)
    assert best_overlap(segment_regions(frames[order]).labels, masks[order]) > 0.97


@pytest.mark.parametrize("count", [None, 80])
def test_a_still_scene_keeps_its_labels(count):
    frames = np.repeat(shots([1]) // 2 + moving_disc(1, (72, 128))[0] // 2, 103, axis=0)
    labels = segment_regions(frames, n_regions=count).labels
    assert labels.max() > 0
    assert (labels == labels[0]).all()


@pytest.mark.parametrize("count", [None, 1, 12])
@pytest.mark.parametrize("lengths", [(14, 9, 17), (63, 20)])
def test_no_id_crosses_a_hard_cut(lengths, count):
    regions = segment_regions(shots(lengths), n_regions=count)
    in_shots = [np.unique(shot) for shot in np.split(regions.labels, np.cumsum(lengths)[:-1])]
    assert sum(map(len, in_shots)) == regions.n_regions
    if count and sum(lengths) <= 50:
        assert regions.n_regions == max(count, len(lengths))


def test_streamed_labels_are_the_same_and_come_early():
    frames, read = shots([90, 11], (40, 56)), []

    def one_reused_array():
        buffer = frames[0].copy()
        for buffer[:] in frames:
            read.append(None)
            yield buffer

    stream = iter_regions(one_reused_array(), n_regions=9)
    first = next(stream)
    assert len(read) <= 75
    assert np.array_equal([first, *stream], segment_regions(frames, n_regions=9).labels)


@pytest.mark.parametrize("options", [{}, {"n_regions": 40}, {"level": "objects"}])
def test_threads_change_no_label(options):
    frames = with_noise(shots([55, 1, 9], (250, 430)), 3)[:, :, ::-1]
    one, three = (segment_regions(frames, threads=count, **options) for count in (1, 3))
    assert np.array_equal(one.labels, three.labels)
    assert one.to_pandas().equals(three.to_pandas())


def test_threads_end_with_the_stream_however_it_ends(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 3)

    def broken():
        yield from shots([40], (40, 56))
        raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        segment_regions(broken(), threads=3)
    assert threading.active_count() == before
    stream = iter_regions(itertools.cycle(shots([9], (40, 56))), threads=3)
    next(stream)
    assert before < threading.active_count() <= before + 2
    stream.close()
    assert threading.active_count() == before


def test_memory_does_not_grow_with_length():
    stream = iter_regions(itertools.cycle(moving_disc(50, (48, 64))[0]))
    next(stream)
    tracemalloc.start()
    held = [tracemalloc.get_traced_memory()[0] for _ in itertools.islice(stream, 99, 300, 200)]
    tracemalloc.stop()
    assert held[1] < 1.1 * held[0]


@pytest.mark.parametrize(("size", "slack"), [((1080, 1920), 1), ((2160, 3840), 2)])
def test_large_frames_come_back_at_full_size_with_borders_on_the_edge(size, slack):
    frames = np.full((2, *size, 3), 60, np.uint8)
    for number, frame in enumerate(frames):
        cv2.circle(frame, (701 + 9 * number, 533), 301, (220, 180, 90), -1)
    labels, masks = segment_regions(frames).labels, frames[..., 0] > 60
    assert labels.shape == masks.shape
    wrong = (labels[1] != labels[1, 0, 0]) != masks[1]
    assert wrong.sum() < slack * np.pi * 301  # Half of `slack` pixels all the way round.


@given(pictures(longest=40), st.integers(1, 13), st.sampled_from([None, 1, 5]), st.integers(0, 3))
def test_any_small_clip_is_labelled(picture, n_frames, count, form):
    frames = np.array([np.roll(picture, shift, 1) for shift in range(n_frames)])
    forms = [frames, frames[..., 0] / 255, frames[::-1, :, ::-1], frames.astype(np.uint16) * 257]
    count = count and min(count, picture[..., 0].size)
    regions = segment_regions(
        forms[form * (frames.shape[2] > 4)], n_regions=count
    )  # Not (H, W, 3).
    assert regions.labels.dtype == np.int32
    assert regions.labels.shape == frames.shape[:3]
    assert np.array_equal(regions.labels, in_order(regions.labels))
    is_cut = [not set(a.flat) & set(b.flat) for a, b in itertools.pairwise(regions.labels)]
    assert regions.n_regions == regions.labels.max() + 1
    assert not count or count <= regions.n_regions <= max(count, 1 + sum(is_cut))


def test_one_grey_frame_is_split_by_brightness():
    _, masks = moving_disc(1)
    frames = texture(masks.shape[1:], 60, 0, contrast=4)[..., 0] + np.uint8(130) * masks
    assert best_overlap(segment_regions(frames).labels, masks) > 0.98


def test_a_video_file_gives_times_and_a_picture(tmp_path):
    regions = segment_regions(write_video(tmp_path / "disc.mp4", moving_disc(30)[0]), n_regions=2)
    assert repr(regions) == "Regions(2 regions in 30 frames of 128x96)"
    assert regions.timeline.times[-1] == pytest.approx(1.2)
    assert list(regions.previews) == [0, 8, 16, 24]
    assert regions._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("method", ["paper", "exact", "nystrom", PaperRegions(radius=2)])
def test_published_methods_run_through_the_same_call(method):
    assert segment_regions(shots([3], (16, 20)), n_regions=4, method=method).n_regions == 4


def test_objects_run_through_the_same_calls():
    frames, masks = moving_disc(20, pan=1)
    objects = segment_regions(frames, level="objects")
    assert repr(objects) == "Regions(1 object in 20 frames of 128x96)"
    assert np.mean(objects.labels == masks) > 0.98
    assert np.array_equal(list(iter_regions(frames, level="objects")), objects.labels)
    assert objects._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(ReelcutError, match="objects have no coarser count"):
        objects.cut(1)


def test_a_result_too_large_for_memory_is_refused_at_the_start():
    frames = np.broadcast_to(np.uint8(0), (1_000_000, 2160, 3840, 3))
    with pytest.raises(ReelcutError, match=r"33,177\.6 GB.*iter_regions"):
        segment_regions(frames)


def test_a_stream_that_outgrows_memory_is_stopped(monkeypatch):
    monkeypatch.setattr(segment, "free_memory_bytes", lambda: 20_000)
    with pytest.raises(ReelcutError, match="iter_regions"):
        segment_regions(itertools.repeat(np.zeros((16, 16, 3), np.uint8)))


@pytest.mark.parametrize("call", [segment_regions, iter_regions])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_regions": 0}, "n_regions must be"),
        ({"n_regions": 2.5}, "n_regions must be"),
        ({"n_regions": True}, "n_regions must be"),
        ({"n_regions": 65}, "at most 64"),
        ({"method": "slic"}, "method must be"),
        ({"detail": 0}, "detail must be"),
        ({"detail": float("nan")}, "detail must be"),
        ({"detail": "fine"}, "detail must be"),
        ({"detail": 2, "n_regions": 3}, "not both"),
        ({"detail": 2, "method": "paper"}, "default method"),
        ({"level": "object"}, "level must be"),
        ({"level": True}, "level must be"),
        ({"level": "objects", "n_regions": 3}, "n_regions is for regions"),
        ({"level": "objects", "detail": 2}, "detail is for regions"),
        ({"level": "objects", "method": "paper"}, "method is for regions"),
    ],
)
def test_bad_options_are_refused_by_the_call(call, options, message):
    with pytest.raises(ReelcutError, match=message):
        call(np.zeros((2, 8, 8, 3), np.uint8), **options)
