"""Time on the series beside claspy, which pins older libraries and so is in no extra."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from claspy.segmentation import BinaryClaSPSegmentation

from bench.data import run
from bench.events_accuracy import series
from bench.measure import cpu_seconds, print_table
from reelcut import segment_events


def against_clasp(data: Path) -> Iterator[list[object]]:
    columns = [sequence.features.ravel() for sequence in series(data)]

    def clasp(some: list[np.ndarray]) -> list[np.ndarray]:
        return [BinaryClaSPSegmentation(n_jobs=1).fit_predict(column) for column in some]

    seconds = cpu_seconds(lambda: [segment_events(column) for column in columns])
    clasp(columns[:1])  # It compiles.
    peer_seconds = cpu_seconds(lambda: clasp(columns), 1)
    yield [len(columns), seconds, peer_seconds, f"{peer_seconds / seconds:.1f}x"]


def main(data: Path) -> None:
    header = ["Series", "CPU s", "claspy, CPU s", "Ratio"]
    print_table("Events in the series, automatic count", header, against_clasp(data))


if __name__ == "__main__":
    run(main)
