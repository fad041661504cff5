"""Shot changes in real videos, beside TransNet V2 and PySceneDetect, and events in a lifelog."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scenedetect

import reelcut
from bench.data import run
from bench.measure import print_table
from reelcut.metrics import boundary_scores

TOLERANCE = 2
KINDS = ("cut", "jump", "slide", "dissolve", "fade", "wipe", "effect")
LIFELOG_TOLERANCE = 5
MOST_EVENTS = 100

Detector = Callable[[Path], Sequence[int]]


def scenedetect_with(detector: type, **options: int) -> Detector:
    def detect(path: Path) -> list[int]:
        scenes = scenedetect.detect(str(path), detector(**options))
        return [start.frame_num for start, _ in scenes[1:]]

    return detect


# PySceneDetect's default minimum of 15 frames rules out short shots, so it runs with 8.
DETECTORS: dict[str, Detector] = {
    "reelcut": lambda path: reelcut.segment_events(path, level="shots").boundaries.tolist(),
    "content": scenedetect_with(scenedetect.ContentDetector, min_scene_len=8),
    "adaptive": scenedetect_with(scenedetect.AdaptiveDetector, min_scene_len=8),
}


def real_labels(data: Path) -> dict[str, Any]:
    return json.loads((data / "shots/labels.json").read_text(encoding="utf-8"))


def real_scores(labels: Mapping[str, Any], found: Mapping[str, Sequence[int]]) -> list[object]:
    """F1, the false boundaries, those in uncut videos, and how many of each of `KINDS` are found.

    A transition takes one boundary within `TOLERANCE` frames. One in an ambiguous span is ignored.
    """

    def within(frame: int, span: Sequence[int]) -> bool:
        return span[0] - TOLERANCE <= frame <= span[1] + TOLERANCE

    hits, wanted, false, uncut = Counter(), Counter(), 0, 0
    for name, video in labels.items():
        free = sorted(found[name])
        changes = zip(video["transitions"], video["kinds"], strict=True)
        for span, kind in sorted(changes, key=lambda change: change[0][1]):
            wanted[kind] += 1
            if near := [frame for frame in free if within(frame, span)]:
                hits[kind] += 1
                free.remove(near[0])
        wrong = sum(not any(within(frame, span) for span in video["ambiguous"]) for frame in free)
        false, uncut = false + wrong, uncut + (0 if video["transitions"] else wrong)
    f1 = 2 * hits.total() / (hits.total() + false + wanted.total())
    return [f1, false, uncut, *(f"{hits[kind]} of {wanted[kind]}" for kind in KINDS)]


def real_rows(data: Path) -> Iterator[list[object]]:
    labels = real_labels(data)
    public = {name: video for name, video in labels.items() if video["labels"] == "public"}
    published = {"TransNet V2": lambda path: labels[path.name]["transnet_v2"]}
    for detector, detect in (DETECTORS | published).items():
        found = {name: detect(data / "shots" / name) for name in labels}
        yield [detector, real_scores(public, found)[0], *real_scores(labels, found)]


def real_file_rows(data: Path) -> Iterator[list[object]]:
    bikes, truth = data / "cuts/bikes.mp4", np.loadtxt(data / "cuts/bikes.txt", int).tolist()
    for label, count in ("automatic", None), ("count given", len(truth) + 1):
        found = reelcut.segment_events(bikes, n_events=count).boundaries.tolist()
        yield [f"bikes.mp4, {label}", "yes" if found == truth else f"no: {found}"]
    if not (data / "awkward").is_dir():
        return
    cases = json.loads((data / "awkward/expected.json").read_text(encoding="utf-8"))
    readable = {name: case["boundaries"] for name, case in cases.items() if "boundaries" in case}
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
    header = ["Detector", "F1, public labels", "F1", "False", "In uncut videos", *KINDS]
    print_table("Shot changes in real videos", header, real_rows(data))
    print_table("Real video", ["Input", "Every cut exact"], real_file_rows(data))
    print_table("The lifelog day, within 5 photos", ["Count", "Events", "F1"], lifelog_rows(data))


if __name__ == "__main__":
    run(main)
