"""Score one file against another: what `reelcut score RESULT TRUTH` does."""

import math
import os
from dataclasses import asdict
from pathlib import Path

from reelcut.errors import ReelcutError
from reelcut.metrics.boundaries import DEFAULT_TOLERANCE, boundary_scores
from reelcut.metrics.boundary_files import Cuts, listed_cuts, read_cuts
from reelcut.metrics.label_files import PngFolder, TiffStack, Volume, read_penalty
from reelcut.metrics.regions import VOID, RegionScores, region_scores
from reelcut.sources.files import load_array


def score_files(
    result: str | os.PathLike[str],
    truth: str | os.PathLike[str],
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    encoding: str | None = None,
) -> dict[str, float]:
    """The fields of `BoundaryScores` for two files of events, or of `RegionScores` for regions.

    Events are JSON, CSV, a text file of frame numbers, or a flat `.npy`. Regions are `.npy`,
    TIFF or a folder of PNGs named by frame number; a `penalty.txt` beside the truth is used.
    `encoding` is that of text files, where the detected one is wrong.
    """
    result, truth = Path(result), Path(truth)
    try:
        ours, theirs = _read(result, encoding), _read(truth, encoding)
        if isinstance(ours, Cuts) and isinstance(theirs, Cuts):
            return _score_events(ours, theirs, tolerance)
        if isinstance(ours, Cuts) or isinstance(theirs, Cuts):
            events, regions = (result, truth) if isinstance(ours, Cuts) else (truth, result)
            raise ReelcutError(f"{events} holds events and {regions} regions; give two of a kind")
        return _score_regions(ours, theirs, truth)
    except OSError as error:
        raise ReelcutError(f"cannot read {error.filename}: {error.strerror}") from error


def _read(path: Path, encoding: str | None) -> Cuts | Volume:
    path.stat()
    if path.is_dir():
        return PngFolder(path / "truth" if (path / "truth").is_dir() else path)
    if not path.is_file():
        raise ReelcutError(f"{path} is a pipe or a device; save it to a file first")
    if path.suffix.lower() in (".tif", ".tiff"):
        return TiffStack(path)
    if path.suffix.lower() in (".npy", ".npz"):
        array = load_array(path, "boundaries")
        if array.ndim <= 1:
            return listed_cuts(array, path)
        return array[None] if array.ndim == 2 else array
    return read_cuts(path, encoding)


def _score_events(ours: Cuts, theirs: Cuts, tolerance: float) -> dict[str, float]:
    if ours.n_frames and theirs.n_frames and ours.n_frames != theirs.n_frames:
        raise ReelcutError(
            f"{ours.path} covers {ours.n_frames} frames and {theirs.path} {theirs.n_frames}; "
            "score results of the same frames"
        )
    n_frames = ours.n_frames or theirs.n_frames
    return asdict(boundary_scores(ours.inside(n_frames), theirs.inside(n_frames), tolerance))


def _score_regions(ours: Volume, theirs: Volume, truth: Path) -> dict[str, float]:
    places = (truth / "penalty.txt", truth.resolve().parent / "penalty.txt")
    penalty = next((read_penalty(path) for path in places if path.is_file()), None)

    def score(void: int | None) -> RegionScores:
        labels = ours.in_order() if isinstance(ours, PngFolder) else ours
        return region_scores(labels, theirs, penalty=penalty, void=void)

    scores = score(VOID)
    if math.isnan(scores.achievable_iou) and penalty is None:
        scores = score(None)  # With no other object, 255 is the white of a black-and-white mask.
    return asdict(scores)
