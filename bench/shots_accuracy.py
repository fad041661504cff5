"""Events in video and photos: generated edits beside PySceneDetect, real files, and a lifelog."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import scenedetect

import reelcut
from bench.data import run
from bench.edits import RECIPES, Edit, write_edits
from bench.measure import print_table
from reelcut.metrics import boundary_scores

EDITS_PER_KIND = 8
LIFELOG_TOLERANCE = 5
MOST_EVENTS = 100

Detector = Callable[[Path], Sequence[int]]


def scenedetect_with(detector: type, **options: int) -> Detector:
    def detect(path: Path) -> list[int]:
        scenes = scenedetect.detect(str(path), detector(**options))
        return [start.frame_num for start, _ in scenes[1:]]

    return detect


# PySceneDetect's default minimum of 15 frames rules out short shots, so it also runs with 8.
DETECTORS: dict[str, Detector] = {
    "reelcut": lambda path: reelcut.segment_events(path).boundaries.tolist(),
    "content": scenedetect_with(scenedetect.ContentDetector),
    "adaptive": scenedetect_with(scenedetect.AdaptiveDetector),
    "content, 8": scenedetect_with(scenedetect.ContentDetector, min_scene_len=8),
    "adaptive, 8": scenedetect_with(scenedetect.AdaptiveDetector, min_scene_len=8),
}


def tally(found: Sequence[int], changes: Sequence[tuple[int, int]]) -> np.ndarray:
    """Hits, false boundaries and misses. A hard cut must be exact; a transition takes one hit."""
    hits = sum(any(first <= frame <= last for frame in found) for first, last in changes)
    return np.array([hits, len(found) - hits, len(changes) - hits])


def tallies(edits: Sequence[Edit]) -> np.ndarray:
    """One `tally` for each detector, summed over the edits."""
    return np.array(
        [
            sum(tally(detect(path), changes) for path, changes in edits)
            for detect in DETECTORS.values()
        ]
    )


def f1(counts: np.ndarray) -> list[float]:
    return [float(2 * hits / (2 * hits + false + missed)) for hits, false, missed in counts]


def edit_rows(data: Path, split: str) -> Iterator[list[object]]:
    total = np.zeros((len(DETECTORS), 3), int)
    for kind in RECIPES:
        with tempfile.TemporaryDirectory() as folder:
            counts = tallies(list(write_edits(data, Path(folder), split, kind, EDITS_PER_KIND)))
        total += counts
        yield [kind, *f1(counts)]
    yield [f"all {total[0, 0] + total[0, 2]} changes", *f1(total)]
    yield ["false boundaries", *total[:, 1]]
    yield ["missed", *total[:, 2]]


def real_file_rows(data: Path) -> Iterator[list[object]]:
    bikes, truth = data / "cuts/bikes.mp4", np.loadtxt(data / "cuts/bikes.txt", int).tolist()
    for label, count in ("automatic", None), ("count given", len(truth) + 1):
        found = reelcut.segment_events(bikes, n_events=count).boundaries.tolist()
        yield [f"bikes.mp4, {label}", "yes" if found == truth else f"no: {found}"]
    if not (data / "awkward").is_dir():
        return
    cases = json.loads((data / "awkward/expected.json").read_text(encoding="utf-8"))
    readable = {name: case["boundaries"] for name, case in cases.items() if "error" not in case}
    wrong = [
        name
        for name, boundaries in readable.items()
        if reelcut.segment_events(data / "awkward" / name).boundaries.tolist() != boundaries
    ]
    yield [f"{len(readable)} awkward files", f"no: {', '.join(wrong)}" if wrong else "yes"]


def lifelog_boundaries(data: Path) -> np.ndarray:
    return np.loadtxt(data / "lifelog/photos/boundaries.txt", int)


def best_cut(events: reelcut.Events, f1: Callable[[np.ndarray], float]) -> reelcut.Events:
    """The events paper's protocol: the count that scores best against the truth."""
    counts = range(1, min(MOST_EVENTS, events.max_events) + 1)
    return max(map(events.cut, counts), key=lambda result: f1(result.boundaries))


def lifelog_rows(data: Path) -> Iterator[list[object]]:
    events, truth = reelcut.segment_events(data / "lifelog/photos"), lifelog_boundaries(data)

    def score(boundaries: np.ndarray) -> float:
        return boundary_scores(boundaries, truth, LIFELOG_TOLERANCE).f_measure

    results = {
        "automatic": events,
        "count given": events.cut(len(truth) + 1),
        "best count": best_cut(events, score),
    }
    for label, result in results.items():
        yield [label, result.n_events, score(result.boundaries)]


def main(data: Path) -> None:
    print_table("Real video", ["Input", "Every cut exact"], real_file_rows(data))
    print_table("The lifelog day, within 5 photos", ["Count", "Events", "F1"], lifelog_rows(data))
    print_table(
        "Shot changes in held-out edits: F1 beside PySceneDetect's detectors",
        ["Edits", *DETECTORS],
        edit_rows(data, "held-out"),
    )


if __name__ == "__main__":
    run(main)
