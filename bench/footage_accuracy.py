"""Scenes in reels of real programmes, activity in long shots, and each rule left out in turn."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

import reelcut
from bench.data import run
from bench.footage_inputs import PROGRAMMES, RATE, Case, dialogues, long_shots, reels
from bench.measure import print_table
from reelcut.events.describe import Description, describe
from reelcut.events.footage.levels import plan_levels
from reelcut.events.footage.settings import SETTINGS
from reelcut.events.spacing import Spacing
from reelcut.sources.opening import open_source
from reelcut.threads import one_core

REELS = {
    "8 reels": slice(8),
    "the next 16": slice(8, 24),
    "16 of other videos": slice(24, 40),
    "8 of dialogues": slice(40, 48),
}
TOLERANCE = 25  # Frames: a second in a reel, and two in a long shot.
SCENE_ABLATIONS = {
    "default": {},
    "no edges": {"edges": 0, "scene_penalty": 1.25},
    "no pace": {"pace": 0},
    "no contrast": {"contrast": 0},
    "no takes": {"same_view": 0},
    "weight by length": {"length_power": 1, "scene_penalty": 7},
    "no returns": {"return_share": 0},
}
ACTIVITY_ABLATIONS = {
    "default": {},
    "light from the whole picture": {"light": 99},
    "no sway": {"sway": 0},
    "no restless pixels": {"restlessness": 0},
    "no live background": {"liveliness": 0},
    "no turns": {"turned": 1},
    "no least length": {"shortest_visit": 0},
    "no lasting changes": {"lasting": 1e6},
}


def planned(footage: Description, level: str | None, changes: dict):
    spacing = Spacing(np.arange(len(footage.times)) + 1)
    with one_core():
        return plan_levels(footage, level, spacing, replace(SETTINGS, **changes))


def share_found(found: Sequence[int], joins: Sequence[int]) -> float:
    return np.mean([any(abs(at - join) <= TOLERANCE for at in found) for join in joins])


def all_right(found: Sequence[int], truth: Sequence[int], tolerance: int = TOLERANCE) -> bool:
    return len(found) == len(truth) and bool((abs(np.sort(found) - truth) <= tolerance).all())


def reel_scores(reel: Case) -> Iterator[list[float]]:
    """For each ablation: the joins found with the count and without, and the number of scenes."""
    footage = describe(open_source(reel.frames))
    for changes in SCENE_ABLATIONS.values():
        plan = planned(footage, "scenes", changes)
        given, automatic = (
            plan.choose(lambda count, plan=plan: plan.fixed[: count - 1], count)
            for count in (PROGRAMMES, plan.n_automatic)
        )
        yield [
            *(share_found(each, reel.boundaries) for each in (given, automatic)),
            plan.n_automatic,
        ]


def scene_rows(data: Path) -> Iterator[list[object]]:
    cases = chain(reels(data, 24), reels(data, 16, others=True), dialogues(data, 8))
    scores = np.array([list(reel_scores(reel)) for reel in cases])
    for column, name in enumerate(SCENE_ABLATIONS):
        means = (scores[part, column].mean(axis=0) for part in REELS.values())
        yield [name, *("{:.2f} / {:.2f} in {:.1f}".format(*mean) for mean in means)]


def activity_rows(data: Path) -> Iterator[list[object]]:
    right, counts = Counter(), Counter()
    for kind, frames, truth in long_shots(data):
        footage = describe(open_source(frames, fps=RATE))
        counts[kind] += 1
        for name, changes in ACTIVITY_ABLATIONS.items():
            right[kind, name] += all_right(planned(footage, None, changes).fixed, truth)
    for kind, count in counts.items():
        yield [kind, count, *(right[kind, name] for name in ACTIVITY_ABLATIONS)]
    totals = (sum(right[kind, name] for kind in counts) for name in ACTIVITY_ABLATIONS)
    yield ["all", counts.total(), *totals]


def fixed_camera_rows(data: Path) -> Iterator[list[object]]:
    for path in data / "activity/visitors.mp4", data / "cases/road-under-clouds.mp4":
        answers = json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))
        truth, found = answers[path.name]["boundaries"], reelcut.segment_events(path).boundaries
        worst = abs(found - truth).max() if len(found) == len(truth) else "-"
        yield [path.name, len(truth), len(found), worst]


def main(data: Path) -> None:
    print_table(
        "Scenes: joins found with the count given / automatically, in so many scenes a reel",
        ["", *REELS],
        scene_rows(data),
    )
    print_table(
        "Fixed cameras",
        ["Video", "Boundaries", "Found", "Largest error, frames"],
        fixed_camera_rows(data),
    )
    print_table(
        "Long shots with every boundary right and none false",
        ["Footage", "Clips", *ACTIVITY_ABLATIONS],
        activity_rows(data),
    )


if __name__ == "__main__":
    run(main)
