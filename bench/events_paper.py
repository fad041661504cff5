"""Table 1 of Dimiccoli and Wendt (2019): local against nonlocal features, at the best count.

It needs the `timm` extra. The paper's concept vectors are not in the data, so a ResNet's features
stand in for them on the one lifelog day that is.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import reelcut
from bench.data import EventSequence, event_sequences, run
from bench.learned_features import LEARNERS
from bench.measure import print_table
from bench.shots_accuracy import best_cut, lifelog_boundaries
from reelcut.events.describe import describe
from reelcut.sources.opening import open_frames
from reelcut.threads import one_core

MODEL = "timm/resnet18.a1_in1k"
LIFELOG_SEEDS = 5
COLUMNS = ["baseline", *LEARNERS]
PUBLISHED = np.array(
    [[0.46, 0.50, 0.54, 0.51, 0.56, 0.49, 0.53], [0.58, 0.52, 0.59, 0.54, 0.52, 0.54, 0.56]]
)


def scores(sequence: EventSequence, seed: int = 0) -> np.ndarray:
    """F1 at the best count: a local and a nonlocal row, and a column for each kind of feature."""
    kinds = [sequence.features, *(learn(sequence.features, seed) for learn in LEARNERS.values())]

    def best(features: np.ndarray, local: bool) -> float:
        events = reelcut.segment_events(features, method=reelcut.PaperEvents(local=local))
        return sequence.f1(best_cut(events, sequence.f1).boundaries)

    return np.array([[best(features, local) for features in kinds] for local in (True, False)])


def rows(label: str, table: np.ndarray) -> Iterator[list[object]]:
    local, nonlocal_ = table
    yield [label, "local", *(f"{value:.2f}" for value in local)]
    yield ["", "nonlocal", *(f"{value:.2f}" for value in nonlocal_)]
    yield ["", "gain", *(f"{value:+.2f}" for value in nonlocal_ - local)]


def gain_error(tables: np.ndarray, over: str) -> list[object]:
    gains = tables[:, 1] - tables[:, 0]
    errors = gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
    return ["", f"its standard error over {over}", *(f"{error:.2f}" for error in errors)]


def main(data: Path) -> None:
    with one_core():
        vectors = describe(open_frames(data / "lifelog/photos"), MODEL).vectors
        day = EventSequence("edub", MODEL, vectors.astype(np.float64), lifelog_boundaries(data))
        seeds = np.array([scores(day, seed) for seed in range(LIFELOG_SEEDS)])
        by_set: dict[str, list[np.ndarray]] = {}
        for sequence in event_sequences(data):
            by_set.setdefault(sequence.set_name, []).append(scores(sequence))
    sets = np.array([np.mean(tables, axis=0) for tables in by_set.values()])
    print_table(
        "The events paper's Table 1: F1 at the best count",
        ["Data", "", *COLUMNS],
        [
            *rows("Published, ten days", PUBLISHED),
            *rows(f"One day, {MODEL}", seeds.mean(axis=0)),
            gain_error(seeds, "seeds"),
            *rows(f"Mean of {len(sets)} sets", sets.mean(axis=0)),
            gain_error(sets, "sets"),
        ],
    )
    print_table(
        "Each set: local / nonlocal",
        ["Set", *COLUMNS],
        (
            [name, *(f"{local:.2f} / {nonlocal_:.2f}" for local, nonlocal_ in table.T)]
            for name, table in zip(by_set, sets, strict=True)
        ),
    )


if __name__ == "__main__":
    run(main)
