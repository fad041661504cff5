"""Time on the series beside claspy."""

from collections.abc import Iterator
from pathlib import Path

from bench.data import run
from bench.events_accuracy import series
from bench.measure import cpu_seconds, print_table
from bench.older_peers import clasp_seconds, in_peer_python
from reelcut import segment_events


def against_clasp(data: Path) -> Iterator[list[object]]:
    columns = [sequence.features.ravel() for sequence in series(data)]

    seconds = cpu_seconds(lambda: [segment_events(column) for column in columns])
    peer_seconds = in_peer_python(clasp_seconds, columns)
    yield [len(columns), seconds, peer_seconds, f"{peer_seconds / seconds:.1f}x"]


def main(data: Path) -> None:
    header = ["Series", "CPU s", "claspy, CPU s", "Ratio"]
    print_table("Events in the series, automatic count", header, against_clasp(data))


if __name__ == "__main__":
    run(main)
