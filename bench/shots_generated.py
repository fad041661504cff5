"""Shot changes in generated edits, where every answer is exact, beside PySceneDetect."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from bench import edits, remixes
from bench.data import run
from bench.edits import Edit
from bench.measure import print_table
from bench.shots_accuracy import DETECTORS

EDITS_PER_KIND = 8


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


def rows(
    kinds: Iterable[str], write: Callable[[Path, str], Iterable[Edit]]
) -> Iterator[list[object]]:
    total = np.zeros((len(DETECTORS), 3), int)
    for kind in kinds:
        with tempfile.TemporaryDirectory() as folder:
            counts = tallies(list(write(Path(folder), kind)))
        total += counts
        yield [kind, *f1(counts)]
    yield [f"all {total[0, 0] + total[0, 2]} changes", *f1(total)]
    yield ["false boundaries", *total[:, 1]]
    yield ["missed", *total[:, 2]]


def main(data: Path) -> None:
    videos = remixes.real_shots(data)

    def remix(folder: Path, kind: str) -> Iterator[Edit]:
        return remixes.write_remixes(videos, folder, kind, EDITS_PER_KIND)

    def edit(folder: Path, kind: str) -> Iterator[Edit]:
        return edits.write_edits(data, folder, "held-out", kind, EDITS_PER_KIND)

    print_table(
        "Remixes of the real shots: F1", ["Edits", *DETECTORS], rows(remixes.RECIPES, remix)
    )
    print_table("Edits of the region clips: F1", ["Edits", *DETECTORS], rows(edits.RECIPES, edit))


if __name__ == "__main__":
    run(main)
