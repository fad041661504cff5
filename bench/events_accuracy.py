"""Boundary F1 on the labelled feature sequences: beside ruptures, ablated and cross-validated."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.signal import lfilter

from bench.data import UNSPLICED, EventSequence, event_sequences, headline, mean_by_set, run
from bench.measure import print_table
from reelcut.events.default import embedding
from reelcut.events.options import PaperEvents
from reelcut.events.segment import segment_events
from reelcut.threads import one_core

Scores = tuple[dict[str, float], dict[str, float]]
"""By set, with the count given and with the automatic count."""

# The constants that were chosen with these sets in view, and a range around each.
TUNED = {
    "embedding.LOOK_BANDWIDTH": (1, 8),
    "embedding.MOTION_BANDWIDTH": (2, 16),
    "embedding.QUIET_SHARE": (0.01, 0.2),
    "jumps.SMALL_STEP": (0.015, 0.15),
    "jumps.RIDGE": (0.02, 0.5),
    "search.JUMP_REWARD": (0.5, 2),
    "noise.SURE_JUMP": (1.8, 4),
    "prices.SALIENCE": (0.35, 0.75),
    "prices.SURPRISE": (0.4, 0.9),
    "prices.HORIZON": (600, 3000),
}
N_SETTINGS = 80
WIDTHS = (1, 4, 32)
WARM_UP = 500  # Frames for filtered noise to reach its steady variance.
HEADER = ["All, given", "All, automatic", "Unspliced, given", "Unspliced, automatic"]


def ours(
    sequences: Sequence[EventSequence], changes: Mapping[str, object] = {}, **options: object
) -> Scores:
    with ExitStack() as stack:
        for name, value in changes.items():
            stack.enter_context(patch(f"reelcut.events.{name}", value))
        runs = {id(s): segment_events(s.features, **options) for s in sequences}
        given = mean_by_set(sequences, lambda s: s.f1(runs[id(s)].cut(s.n_events).boundaries))
    return given, mean_by_set(sequences, lambda s: s.f1(runs[id(s)].boundaries))


def kernel_cpd(sequences: Sequence[EventSequence]) -> Scores:
    """ruptures at its best on these sets: standardised features, and a penalty of 0.15 sqrt(K)."""
    import ruptures

    def score(sequence: EventSequence, **stop: float) -> float:
        deviation = sequence.features.std(axis=0)
        features = sequence.features / np.where(deviation > 0, deviation, 1)
        search = ruptures.KernelCPD("rbf", min_size=2).fit(features - features.mean(axis=0))
        return sequence.f1(search.predict(**stop)[:-1])

    return (
        mean_by_set(sequences, lambda s: score(s, n_bkps=s.n_events - 1)),
        mean_by_set(sequences, lambda s: score(s, pen=0.15 * len(s.features) ** 0.5)),
    )


def summary(scores: Scores) -> list[float]:
    return [headline(by_set, sets) for sets in (None, UNSPLICED) for by_set in scores]


def own_components(describe: Callable, marks: np.ndarray, out: np.ndarray) -> None:
    """In place of similarities to other frames, the frames' own leading components."""
    points = describe(np.arange(len(out)))
    left, values, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    out[:] = 0
    out[:, : len(values)] = (left * values)[:, : out.shape[1]]


def no_motion(points: np.ndarray) -> Callable:
    return lambda frames: np.zeros((len(frames), 1), np.float32)


def ablations(sequences: Sequence[EventSequence]) -> Iterator[list[object]]:
    for name, changes in {
        "Without the nonlocal term": {"embedding._write_similarities": own_components},
        "Without motion": {"embedding._motion_energies": no_motion},
        "Without jumps": {"components.jump_scores": lambda p: np.zeros(len(p) + 1, np.float32)},
        "Without the search": {"search.Search.improve": lambda _, chosen, *a: np.sort(chosen)},
        "With half the landmarks": {"embedding.N_LANDMARKS": embedding.N_LANDMARKS // 2},
    }.items():
        yield [name, *summary(ours(sequences, changes))]
    yield ['`method="paper"`', *summary(ours(sequences, method="paper"))]
    yield ["Its local baseline", *summary(ours(sequences, method=PaperEvents(local=True)))]


def left_out(sequences: Sequence[EventSequence]) -> Scores:
    """Each set's scores under the random setting that is best on the other sets.

    The shipped setting is not among them, because it has seen every set.
    """
    rng = np.random.default_rng(0)
    trials = [
        ours(sequences, {k: float(np.exp(rng.uniform(*np.log(v)))) for k, v in TUNED.items()})
        for _ in range(N_SETTINGS)
    ]
    given, automatic = {}, {}
    for name in trials[0][0]:
        merits = [sum(sum(by.values()) - by[name] for by in trial) for trial in trials]
        given[name], automatic[name] = (by[name] for by in trials[np.argmax(merits)])
    return given, automatic


def false_alarms() -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    for correlation in (0, 0.5, 0.9, 0.98, 1):
        row = [correlation if correlation < 1 else "1, a random walk"]
        for n_columns in WIDTHS:
            noises = (
                rng.normal(size=(WARM_UP + n_frames, n_columns)) for n_frames in (200, 1000) * 50
            )
            sequences = (
                lfilter([1], [1, -correlation], noise, axis=0)[WARM_UP:] for noise in noises
            )
            row.append(sum(segment_events(features).n_events > 1 for features in sequences))
        yield [str(cell) for cell in row]


def main(data: Path) -> None:
    sequences = event_sequences(data)
    with one_core():
        columns = {
            "reelcut": ours(sequences),
            "Left out": left_out(sequences),
            "KernelCPD": kernel_cpd(sequences),
        }
        print_table(
            "Events: mean boundary F1",
            ["Method", *HEADER],
            [
                *([name, *summary(scores)] for name, scores in columns.items()),
                *ablations(sequences),
            ],
        )
    print_table(
        "Events: boundary F1 by set",
        ["Set", *(f"{name}, {mode}" for mode in ("given", "automatic") for name in columns)],
        (
            [name, *(scores[mode][name] for mode in (0, 1) for scores in columns.values())]
            for name in columns["reelcut"][0]
        ),
    )
    print_table(
        "Events: of 100 sequences of AR(1) noise, 200 or 1,000 frames long, how many are split",
        ["Correlation", *(f"P = {n_columns}" for n_columns in WIDTHS)],
        false_alarms(),
    )


if __name__ == "__main__":
    run(main)
