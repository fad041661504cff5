"""Quick timings for comparing two versions of the code: pytest bench --benchmark-autosave"""

import numpy as np
import pytest

import reelcut
from bench.inputs import footage, make, steps


@pytest.mark.parametrize(("method", "count"), [(None, 10_000), (None, 100_000), ("paper", 2_000)])
def test_events_in_features(benchmark, method, count):
    events = benchmark(reelcut.segment_events, steps(count, 64), method=method)
    assert events.n_frames == count


def test_events_in_video(benchmark, tmp_path):
    make(video := tmp_path / "video-360x200.mp4")
    assert benchmark(reelcut.segment_events, video).n_events == 5


@pytest.mark.parametrize(("method", "height"), [(None, 480), ("paper", 48)])
def test_regions(benchmark, method, height):
    frames = np.stack(list(footage(height, 10)))
    assert benchmark(reelcut.segment_regions, frames, n_regions=30, method=method).n_regions == 30
