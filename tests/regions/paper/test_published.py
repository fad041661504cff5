import itertools
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from tqdm import tqdm

import reelcut
from reelcut import progress
from reelcut.errors import ReelcutError
from reelcut.regions.options import SOLVERS, PaperRegions
from reelcut.regions.paper import method as published
from reelcut.regions.paper.plan import OVERHEAD, Plan
from reelcut.sources.opening import open_frames
from tests.export.results import no_room
from tests.oracles import spectral as dense

GIGABYTE = 10**9


def segment(frames, n_regions=None, **options):
    stream = published.published_regions(open_frames(frames), n_regions, PaperRegions(**options))
    return np.stack([frame.labels for frame in stream])


def blank(*shape):
    return np.broadcast_to(np.uint8(0), (*shape, 3))


@pytest.fixture(scope="module")
def scene():
    """A square that slides over a two-coloured, noisy background, and its true regions."""
    truth = np.zeros((3, 20, 28), int)
    truth[:, 13:] = 1
    for t in range(3):
        truth[t, 3:11, 6 + t : 14 + t] = 2
    colours = np.array([[40, 60, 160], [60, 150, 50], [220, 60, 40]])
    noise = np.random.default_rng(0).integers(0, 12, (*truth.shape, 3))
    return (colours[truth] + noise).astype(np.uint8), truth


@pytest.fixture
def one_gigabyte(monkeypatch):
    monkeypatch.setattr(published, "free_memory_bytes", lambda: GIGABYTE)


@pytest.mark.parametrize("solver", ["paper", "exact"])
def test_a_moving_square_is_found(scene, solver):
    regions = reelcut.segment_regions(scene[0], n_regions=3, method=solver)
    assert dense.same_partition(regions.labels, scene[1])


@pytest.mark.parametrize("solver", SOLVERS)
def test_each_whole_method_matches_its_dense_version(scene, solver):
    frames = scene[0] // 8 + 100  # Faint edges keep every row of the embedding above noise.
    matrix = dense.affinity(frames, [published.flow_into(frames, t) for t in range(3)], 5)
    plan = Plan(3, frames.shape[1:3], 3, PaperRegions())
    rng = np.random.default_rng(published.SEED)
    chosen = np.sort(rng.choice(plan.n_pixels, plan.n_columns, replace=False))
    rows = {
        "paper": lambda: dense.column_embedding(matrix, chosen, 3),
        "exact": lambda: dense.exact_embedding(matrix, 3),
        "nystrom": lambda: dense.nystrom_embedding(matrix, chosen, 3),
    }[solver]()
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    found = segment(frames, 3, solver=solver).ravel()
    # k-means has many optima, so check that the dense rows hold ours in place.
    centres = [rows[found == cluster].mean(axis=0) for cluster in range(3)]
    assert (KMeans(3, init=centres).fit_predict(rows) == found).mean() > 0.99


def test_extra_clusters_merge_down_to_the_count_or_the_threshold(scene):
    assert dense.same_partition(segment(scene[0], 3, n_clusters=8), scene[1])
    assert dense.same_partition(segment(scene[0], n_clusters=8, merge_threshold=0.5), scene[1])
    assert segment(scene[0], merge_threshold=0).max() == 99


def test_other_thresholds_and_counts_come_from_the_kept_clusters(scene):
    regions = reelcut.segment_regions(scene[0], method=PaperRegions(n_clusters=20))
    np.testing.assert_array_equal(regions.labels, segment(scene[0], n_clusters=20))
    clusters = segment(scene[0], n_clusters=20, merge_threshold=0)
    np.testing.assert_array_equal(regions.clusters.labels, clusters)
    for threshold in (0, 0.05, 0.5, 2):
        expected = segment(scene[0], n_clusters=20, merge_threshold=threshold)
        np.testing.assert_array_equal(regions.cut(2).merge(threshold).labels, expected)
    np.testing.assert_array_equal(regions.cut(19).labels, segment(scene[0], 19, n_clusters=20))
    with pytest.raises(ReelcutError, match="0 or more"):
        regions.merge(-1)


def test_a_scratch_file_changes_nothing_and_is_not_left(scene, tmp_path, monkeypatch):
    expected = segment(scene[0], 12)
    monkeypatch.setattr("reelcut.regions.paper.scratch.ROOM", 20_000)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    np.testing.assert_array_equal(segment(scene[0], 12), expected)
    with pytest.raises(ReelcutError, match="scratch file"), no_room():
        segment(scene[0], 12)
    assert not list(tmp_path.iterdir())


def test_the_papers_own_size_fits_its_memory_if_the_disk_has_room(monkeypatch):
    source, options = open_frames(blank(100, 480, 640)), PaperRegions(radius=11, n_clusters=300)
    monkeypatch.setattr(published, "free_memory_bytes", lambda: 2.1 * GIGABYTE)
    monkeypatch.setattr(published, "free_scratch_bytes", lambda: 30 * GIGABYTE)
    published.published_regions(source, None, options)
    monkeypatch.setattr(published, "free_scratch_bytes", lambda: 5 * GIGABYTE)
    with pytest.raises(ReelcutError, match=r"GB of disk .* 5.0 GB is free.* at most \d+ frames"):
        published.published_regions(source, None, options)


def test_nystrom_is_refused_by_its_time():
    with pytest.raises(ReelcutError, match=r"minutes for its 12,000 columns.* sampled=0\.\d"):
        segment(blank(4, 100, 100), solver="nystrom")


def test_progress_goes_through_the_stages_to_its_end(scene, monkeypatch):
    seen = {}

    def update(bar, step):
        seen[bar.desc.removesuffix(": ")] = bar.n = bar.n + step

    monkeypatch.setattr(tqdm, "update", update)
    usual = progress.SHOWN.set(True)
    segment(scene[0], 3)
    progress.SHOWN.reset(usual)
    assert list(seen) == ["links", "eigenvectors", "extension", "k-means", "labels"]
    assert seen["labels"] == pytest.approx(100, abs=0.2)


def test_a_flat_clip_is_one_region():
    assert not segment(blank(2, 20, 30)).any()


@settings(max_examples=40)
@given(
    st.tuples(st.integers(1, 3), st.integers(1, 12), st.integers(1, 12)),
    st.sampled_from([1, 2, 256]),
    st.sampled_from(SOLVERS),
    st.sampled_from([0.01, 0.3, 1]),
    st.sampled_from([1, 2, 9, 1000]),
    st.sampled_from([1, 5]),
)
def test_any_clip_gets_exactly_the_count(shape, levels, solver, sampled, count, radius):
    frames = np.random.default_rng(0).integers(0, levels, (*shape, 3)) * (255 // max(levels - 1, 1))
    count = min(count, np.prod(shape))
    with np.errstate(invalid="raise", divide="raise", over="raise"):
        labels = segment(
            frames.astype(np.uint8), count, solver=solver, sampled=sampled, radius=radius
        )
    assert labels.shape == shape
    assert labels.dtype == np.int32
    assert list(dict.fromkeys(labels.ravel().tolist())) == list(range(count))


def test_the_same_frames_give_the_same_labels_from_a_stream(scene):
    def stream():
        image = np.empty_like(scene[0][0])
        for frame in scene[0]:
            image[:] = frame
            yield image

    np.testing.assert_array_equal(segment(stream(), 12), segment(scene[0], 12))


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (41, {}, "n_regions is 41, but the source has only 40 pixels"),
        (None, {"rank": 41}, "rank is 41"),
        (None, {"n_clusters": 41}, "n_clusters is 41"),
        (5, {"n_clusters": 4}, "too few for 5 regions"),
        (2, {"solver": "eigsh"}, "solver must be one of"),
        (2, {"radius": 0}, "radius"),
        (2, {"radius": 2.5}, "radius"),
        (2, {"sampled": 30}, "such as 0.3"),
        (2, {"sampled": np.nan}, "sampled"),
        (2, {"rank": True}, "rank"),
        (2, {"merge_threshold": -1}, "merge_threshold"),
    ],
)
def test_impossible_options_are_refused(count, options, message):
    for frames in (blank(2, 4, 5), iter(blank(2, 4, 5))):
        with pytest.raises(ReelcutError, match=message):
            segment(frames, count, **options)


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        (np.zeros((4, 5, 3), np.uint8), "time axis"),
        (np.zeros((0, 4, 5, 3), np.uint8), "empty|no frames"),
        (np.full((2, 4, 5, 3), np.nan), "NaN"),
    ],
)
def test_bad_frames_are_refused(frames, message):
    with pytest.raises(ReelcutError, match=message):
        segment(frames, 2)


@pytest.mark.usefixtures("one_gigabyte")
def test_a_refusal_comes_before_reading_and_its_advice_fits():
    def start(n_frames=10, n_regions=None, **options):
        source = open_frames(blank(n_frames, 300, 400))
        return published.published_regions(source, n_regions, PaperRegions(**options))

    with pytest.raises(
        ReelcutError, match=r"10 frames of 400x300.* memory, and 1.0 GB is free"
    ) as error:
        start(solver="exact")
    advice = str(error.value)
    start(int(re.search(r"at most (\d+) frames", advice)[1]), solver="exact")
    start(n_regions=int(re.search(r"at most (\d+) regions", advice)[1]), solver="exact")
    assert "sampled" not in advice

    with pytest.raises(ReelcutError, match='use method "paper"') as error:
        start(1, solver="nystrom", n_regions=5)
    start(1, n_regions=5)
    with pytest.raises(ReelcutError, match="sampled=") as error:
        start(30)
    start(30, sampled=float(re.search(r"sampled=([\d.]+)", str(error.value))[1]))


@pytest.mark.usefixtures("one_gigabyte")
def test_an_endless_stream_is_refused_early():
    read = itertools.count()
    with pytest.raises(ReelcutError, match="or more frames"):
        segment(np.zeros((300, 400, 3), np.uint8) for _ in read)
    assert next(read) < 20


@pytest.mark.parametrize(
    ("shape", "count", "options"),
    [
        ((6, 80, 100), 60, {}),
        ((6, 80, 100), 2, {"sampled": 0.1}),
        ((4, 50, 60), 40, {"solver": "exact"}),
        ((4, 120, 150), 20, {"radius": 8}),
        ((2, 30, 40), 10, {"solver": "nystrom"}),
    ],
)
def test_the_estimate_bounds_the_memory_used(shape, count, options):
    frames = np.random.default_rng(0).integers(0, 40, (*shape, 3), dtype=np.uint8)
    segment(frames, count, **options)  # Compiling takes memory too.
    tracemalloc.start()
    segment(frames, count, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    plan = Plan(shape[0], shape[1:], count, PaperRegions(**options))
    assert peak < plan.peak_bytes() - OVERHEAD < 3 * peak
