"""Accuracy with each tuned constant a quarter lower and a third higher, and with sets left out."""

from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from bench.data import event_sequences, run
from bench.events_accuracy import HEADER, Scores, ours, series, summary
from bench.measure import print_table
from reelcut.events.default.settings import SETTINGS
from reelcut.threads import one_core

FACTORS = 3 / 4, 4 / 3


def left_out(trials: list[Scores]) -> Scores:
    """Each set's scores under the setting that is best on the other sets."""

    def best(name: str) -> Scores:
        return max(trials, key=lambda t: fmean(v for by in t for k, v in by.items() if k != name))

    chosen = {name: best(name) for name in trials[0][0]}
    given, automatic = ({name: t[mode][name] for name, t in chosen.items()} for mode in (0, 1))
    return given, automatic


def main(data: Path) -> None:
    sequences = event_sequences(data) + series(data)
    with one_core():
        trials = {
            f"`{name}` {value * factor:.3g}": ours(sequences, **{name: value * factor})
            for name, value in asdict(SETTINGS).items()
            if isinstance(value, float)
            for factor in FACTORS
        }
    rows = {name: summary(scores) for name, scores in trials.items()}
    rows["Their mean"] = [fmean(column) for column in zip(*rows.values(), strict=True)]
    rows["Left out"] = summary(left_out(list(trials.values())))
    print_table(
        "Events: other settings", ["Setting", *HEADER], ([name, *row] for name, row in rows.items())
    )


if __name__ == "__main__":
    run(main)
