import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut import Regions, save_regions, segment_regions
from reelcut.errors import ReelcutError
from reelcut.regions.options import PaperRegions
from tests.media import shots
from tests.oracles.cells import in_order
from tests.regions.scenes import best_overlap, moving_disc, pictures


def is_coarser(coarse, fine):
    """Whether each fine region lies in one coarse region, and the ids are in order."""
    pairs = np.unique(fine.labels.astype(np.int64) * coarse.n_regions + coarse.labels)
    return len(pairs) == fine.n_regions and np.array_equal(coarse.labels, in_order(coarse.labels))


@pytest.fixture(scope="module")
def disc():
    frames, masks = moving_disc(24, (64, 96), pan=1)
    return segment_regions(frames, n_regions=120), masks


@pytest.mark.parametrize("count", [1, 2, 30, 119, 120])
def test_a_short_clip_is_cut_to_exactly_the_count(disc, count):
    fine = disc[0]
    before, coarse = fine.labels.copy(), fine.cut(count)
    assert coarse.n_regions == len(np.unique(coarse.labels)) == count
    assert coarse.labels.dtype == np.int32
    assert is_coarser(coarse, fine)
    assert np.array_equal(fine.labels, before)


def test_the_object_is_what_is_left(disc):
    fine, masks = disc
    assert best_overlap(fine.cut(2).labels, masks) > 0.97


def test_a_cut_can_be_pickled_and_cut_again(disc):
    middle = pickle.loads(pickle.dumps(disc[0].cut(30)))
    coarse = middle.cut(np.int64(5))
    assert coarse.n_regions == 5
    assert is_coarser(coarse, middle)


def test_a_long_clip_is_cut_to_about_the_count_at_a_time():
    frames, masks = moving_disc(110, (64, 96), pan=1)
    fine = segment_regions(frames, n_regions=80)
    coarse = fine.cut(12)
    assert is_coarser(coarse, fine)
    assert np.mean([len(np.unique(frame)) for frame in coarse.labels]) == pytest.approx(12, rel=0.2)
    assert best_overlap(fine.cut(2).labels, masks) > 0.95


@pytest.mark.parametrize("lengths", [(14, 9, 17), (63, 20)])
def test_no_id_crosses_a_hard_cut(lengths):
    labels = segment_regions(shots(lengths), n_regions=20).cut(1).labels
    assert np.array_equal(labels.max(axis=(1, 2)), np.repeat(range(len(lengths)), lengths))
    assert np.array_equal(labels.min(axis=(1, 2)), labels.max(axis=(1, 2)))


@given(pictures(longest=24), st.integers(1, 13), st.sampled_from([None, 6]), st.integers(1, 6))
def test_any_small_result_can_be_cut(picture, n_frames, count, coarser):
    frames = np.array([np.roll(picture, shift, 1) for shift in range(n_frames)])
    fine = segment_regions(frames, n_regions=count and min(count, picture[..., 0].size))
    coarse = fine.cut(min(coarser, fine.n_regions))
    assert min(coarser, fine.n_regions) <= coarse.n_regions <= fine.n_regions
    assert is_coarser(coarse, fine)


def test_the_published_method_is_cut_by_its_own_merge():
    frames, method = shots([3], (16, 20)), PaperRegions(radius=2, n_clusters=12)
    fine, direct = (segment_regions(frames, n_regions=n, method=method) for n in (12, 4))
    assert np.array_equal(fine.cut(4).labels, direct.labels)
    assert np.array_equal(fine.cut(9).cut(4).labels, direct.labels)
    assert direct.cut(1).cut(1).labels.max() == 0


def test_the_table_is_the_one_that_is_saved(tmp_path):
    frames = moving_disc(6, (48, 64))[0]
    save_regions(frames, n_regions=9, table=tmp_path / "regions.csv")
    found = segment_regions(frames, n_regions=9).to_pandas()
    pd.testing.assert_frame_equal(found, pd.read_csv(tmp_path / "regions.csv"), check_dtype=False)


def test_the_table_follows_a_cut(disc):
    coarse = disc[0].cut(2)
    table = coarse.to_pandas()
    assert table["area"].tolist() == np.bincount(coarse.labels.ravel()).tolist()
    assert table["own_speed"][1] > 1.5 > 0.3 > table["own_speed"][0]


@pytest.mark.parametrize(
    ("count", "message"),
    [(121, "has 120 regions.*n_regions=121"), (0, "at least 1"), (2.5, "whole"), (None, "whole")],
)
def test_a_count_that_is_finer_or_no_count_is_refused(disc, count, message):
    with pytest.raises(ReelcutError, match=message):
        disc[0].cut(count)


def test_a_result_made_from_labels_alone_says_what_it_lacks(disc):
    bare = Regions(disc[0].labels, disc[0].timeline, 120)
    with pytest.raises(ReelcutError, match="only segment_regions keeps"):
        bare.cut(3)
    with pytest.raises(ReelcutError, match="only segment_regions keeps"):
        bare.to_pandas()
