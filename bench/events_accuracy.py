"""Accuracy on the labelled feature sequences and series: beside ruptures, and ablated."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from scipy.signal import lfilter

from bench.data import UNSPLICED, EventSequence, event_sequences, headline, mean_by_set, run
from bench.measure import print_table
from reelcut.events.default.method import fit
from reelcut.events.default.settings import SETTINGS
from reelcut.events.options import PaperEvents
from reelcut.events.segment import segment_events
from reelcut.threads import one_core

Scores = tuple[dict[str, float], dict[str, float]]
"""By set, with the count given and with the automatic count."""

ABLATIONS = {
    "Without nonlocal patches": {"longest_patch": 0},
    "With patches of 16 frames at most": {"longest_patch": 16},
    "Without the neighbours' side": {"own_side": 0.0},
    "Without level": {"level": 1e-6},
    "Without spread": {"spread": 0.0},
    "Without motion": {"motion": 0.0},
    "Without jumps": {"jump": 0.0},
    "Without cycles": {"regularity": np.inf},
    "Without the test for no change": {"evidence": -1.0},
    "With clear cuts only": {"evidence": np.inf},
}
WIDTHS = (1, 4, 32)
WARM_UP = 500  # Frames for filtered noise to reach its steady variance.
HEADER = [
    f"{sets}, {mode}" for sets in ("All", "Unspliced", "Series") for mode in ("given", "automatic")
]


def series(data: Path) -> list[EventSequence]:
    """The one-column series whose pattern changes."""
    files = sorted(data.glob("series/*.npz"))
    return [
        EventSequence("series", path.stem, arrays["features"].astype(float), arrays["boundaries"])
        for path, arrays in zip(files, map(np.load, files), strict=True)
    ]


def score(sequence: EventSequence, found: Sequence[int]) -> float:
    """F1 or, for a series, covering: each true event's best overlap over union, by its length."""
    if sequence.set_name != "series":
        return sequence.f1(found)
    count = len(sequence.features)
    events = list(pairwise([0, *found, count]))
    return (
        sum(
            (end - start)
            * max((min(end, b) - max(start, a)) / (max(end, b) - min(start, a)) for a, b in events)
            for start, end in pairwise([0, *sequence.boundaries, count])
        )
        / count
    )


def ours(sequences: Sequence[EventSequence], method: object = None, **changes: float) -> Scores:
    with patch("reelcut.events.segment.fit", partial(fit, settings=replace(SETTINGS, **changes))):
        runs = {id(s): segment_events(s.features, method=method) for s in sequences}
    given = mean_by_set(sequences, lambda s: score(s, runs[id(s)].cut(s.n_events).boundaries))
    return given, mean_by_set(sequences, lambda s: score(s, runs[id(s)].boundaries))


def kernel_cpd(sequences: Sequence[EventSequence]) -> Scores:
    """ruptures at its best on these sets: standardised features, and a penalty of 0.15 sqrt(K)."""
    import ruptures

    def f1(sequence: EventSequence, **stop: float) -> float:
        deviation = sequence.features.std(axis=0)
        features = sequence.features / np.where(deviation > 0, deviation, 1)
        search = ruptures.KernelCPD("rbf", min_size=2).fit(features - features.mean(axis=0))
        return sequence.f1(search.predict(**stop)[:-1])

    return (
        mean_by_set(sequences, lambda s: f1(s, n_bkps=s.n_events - 1)),
        mean_by_set(sequences, lambda s: f1(s, pen=0.15 * len(s.features) ** 0.5)),
    )


def summary(scores: Scores) -> list[object]:
    sets = [name for name in scores[0] if name != "series"]
    means = [headline(by_set, some) for some in (sets, UNSPLICED) for by_set in scores]
    return [*means, *(by_set.get("series", "") for by_set in scores)]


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
    sets, patterns = event_sequences(data), series(data)
    with one_core():
        columns = {"reelcut": ours(sets + patterns), "KernelCPD": kernel_cpd(sets)}
        rows = {name: ours(sets + patterns, **changes) for name, changes in ABLATIONS.items()}
        rows['`method="paper"`'] = ours(sets, "paper")
        rows["Its local baseline"] = ours(sets, PaperEvents(local=True))
    published = np.array([np.load(path)["clasp"] for path in data.glob("series/*.npz")])
    print_table(
        "Events: mean boundary F1, and covering on the series",
        ["Method", *HEADER],
        [
            *([name, *summary(scores)] for name, scores in (columns | rows).items()),
            ["ClaSP, as published", "", "", "", "", *map(fmean, published.T)],
        ],
    )
    print_table(
        "Events: boundary F1 by set",
        ["Set", *(f"{name}, {mode}" for mode in ("given", "automatic") for name in columns)],
        (
            [name, *(scores[mode][name] for mode in (0, 1) for scores in columns.values())]
            for name in columns["KernelCPD"][0]
        ),
    )
    print_table(
        "Events: of 100 sequences of AR(1) noise, 200 or 1,000 frames long, how many are split",
        ["Correlation", *(f"P = {n_columns}" for n_columns in WIDTHS)],
        false_alarms(),
    )


if __name__ == "__main__":
    run(main)
