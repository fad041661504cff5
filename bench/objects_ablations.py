"""`level="objects"` with one part left out at a time.

Cells and their motion are found once, and kept in memory. Fixed cameras are cut short.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from bench.data import run
from bench.measure import print_table
from bench.objects_accuracy import COLUMNS, cases, headline
from reelcut.regions.default.frames import cell_frames
from reelcut.regions.objects.method import label_objects
from reelcut.regions.objects.settings import CELLS, DEFAULTS, Settings
from reelcut.sources.opening import open_frames
from reelcut.threads import one_core

MOST_FRAMES = 200


ABLATIONS = {
    "None": DEFAULTS,
    "No backdrop": replace(DEFAULTS, shake=0),
    "No parts: whole regions only": replace(DEFAULTS, part_limit=DEFAULTS.whole_limit),
    "No pooling along the flow": replace(DEFAULTS, memory=0),
    "Paths ignore jolts": replace(DEFAULTS, bond_jolt=1e9),
    "No evening out": replace(DEFAULTS, space_bond=0, time_bond=0),
    "No joining of tracks": replace(DEFAULTS, like_velocity=0, limb=0),
    "No test of evidence or travel": replace(
        DEFAULTS, least_evidence=0, least_travel=0, coherence=0
    ),
}


def scorer(data: Path) -> Callable[[Settings], dict[str, float]]:
    """Read the clips, and return a function from settings to the headline scores."""
    cached = []
    with one_core():
        for case in cases(data):
            source = open_frames(case.source)
            frames = list(islice(cell_frames(source, None, CELLS), MOST_FRAMES))
            cached.append((frames, source.size, case.score))

    def scores(settings: Settings) -> dict[str, float]:
        with one_core():
            return headline(
                score(frame.labels for frame in label_objects(frames, size, settings))
                for frames, size, score in cached
            )

    return scores


def main(data: Path) -> None:
    scores = scorer(data)

    def rows() -> Iterator[list[object]]:
        for title, settings in ABLATIONS.items():
            yield [title, *scores(settings).values()]

    print_table("One change at a time", ["Change", *COLUMNS.values()], rows())


if __name__ == "__main__":
    run(main)
