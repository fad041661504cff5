"""The labelled data sets: loading them, and scoring results on them.

A data folder holds `events/<set>/<name>.npz` (arrays `features` and `boundaries`) and
`regions/<set>-<name>/` with `frames/*.jpg`, `truth/<frame number>.png` and perhaps `penalty.txt`.
"""

import argparse
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from PIL import Image

from reelcut.metrics import boundary_scores, region_scores

# The other sets look spliced together from clips: their features jump at the boundaries.
UNSPLICED = (
    "actrectut",
    "beedance",
    "breakfast",
    "edub",
    "hasc",
    "mocap",
    "mocap_joints",
    "run_log",
    "scenes",
)
FIXED_TOLERANCES = {"edub": 5, "scenes": 1}  # Their rows are photos and shots.


class EventSequence(NamedTuple):
    set_name: str
    name: str
    features: np.ndarray
    boundaries: np.ndarray

    @property
    def n_events(self) -> int:
        return len(self.boundaries) + 1

    @property
    def tolerance(self) -> int:
        """Rows by which a boundary may be off: 1% of the length and at least 5, for most sets."""
        return FIXED_TOLERANCES.get(self.set_name, max(5, round(len(self.features) / 100)))

    def f1(self, found: Iterable[int]) -> float:
        return boundary_scores(found, self.boundaries, self.tolerance).f_measure


def event_sequences(data: Path) -> list[EventSequence]:
    """Every labelled sequence, with float64 features."""
    sequences = []
    for path in _find(data, "events/*/*.npz"):
        with np.load(path) as arrays:
            features, boundaries = arrays["features"].astype(np.float64), arrays["boundaries"]
        sequences.append(EventSequence(path.parent.name, path.stem, features, boundaries))
    return sequences


def mean_by_set(
    sequences: Iterable[EventSequence], measure: Callable[[EventSequence], float]
) -> dict[str, float]:
    """Each set's mean of `measure`, such as `lambda s: s.f1(segment(s.features))`."""
    values = defaultdict(list)
    for sequence in sequences:
        values[sequence.set_name].append(measure(sequence))
    return {name: fmean(scores) for name, scores in values.items()}


def headline(by_set: Mapping[str, float], sets: Iterable[str] | None = None) -> float:
    """The mean over all sets, or over `sets`, so that each weighs the same."""
    return fmean(by_set[name] for name in sets or by_set)


class Clip(NamedTuple):
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def frame_paths(self) -> list[Path]:
        return _find(self.folder, "frames/*.jpg")

    def frames(self, n_frames: int | None = None) -> np.ndarray:
        """The first frames, as uint8 RGB (T, H, W, 3)."""
        return np.stack([Image.open(path).convert("RGB") for path in self.frame_paths[:n_frames]])

    def truth(self) -> dict[int, np.ndarray]:
        """The annotated frames by number."""
        paths = _find(self.folder, "truth/*.png")
        return {int(path.stem): np.asarray(Image.open(path)) for path in paths}

    def score(self, labels: Iterable[np.ndarray]) -> dict[str, float]:
        """The fields of `RegionScores`, for labels of the clip's first frames."""
        path = self.folder / "penalty.txt"
        penalty = np.loadtxt(path, ndmin=2) if path.exists() else None
        return asdict(region_scores(labels, self.truth(), penalty=penalty))


def region_clips(data: Path, set_name: str, min_frames: int = 1) -> list[Clip]:
    """The clips of "bms", "davis" or "chen" that have at least `min_frames` frames."""
    clips = map(Clip, _find(data, f"regions/{set_name}-*"))
    return [clip for clip in clips if len(clip.frame_paths) >= min_frames]


def summarize(scores: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Combine clips as the published tables do: objects are summed, the rest averaged."""
    row = {}
    for key in scores[0]:
        values = [score[key] for score in scores if not math.isnan(score[key])] or [math.nan]
        row[key] = sum(values) if key == "extracted_objects" else fmean(values)
    return row


def run(main: Callable[[Path], object]) -> None:
    """Call `main` with the folder given as `python -m bench.NAME DATA_FOLDER`."""
    parser = argparse.ArgumentParser(description=sys.modules[main.__module__].__doc__)
    parser.add_argument("data", metavar="DATA_FOLDER", type=Path, help="the labelled data sets")
    data = parser.parse_args().data
    if not data.is_dir():
        parser.error(f"{data} is not a folder")
    main(data)


def _find(folder: Path, pattern: str) -> list[Path]:
    paths = sorted(folder.glob(pattern))
    if not paths:
        raise SystemExit(f"{folder} holds no {pattern}; docs/benchmarks.md gives the layout")
    return paths
