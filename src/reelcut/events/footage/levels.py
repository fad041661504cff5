"""Put scenes, shots and what happens within them into one order."""

import numpy as np

from reelcut.arrays import Indices
from reelcut.events.default.method import fit, reduced
from reelcut.events.describe import Description, Vectors
from reelcut.events.footage.activity import divide_shot
from reelcut.events.footage.scenes import group_shots
from reelcut.events.footage.settings import SETTINGS, _Settings
from reelcut.events.options import EventLevel
from reelcut.events.plan import Plan
from reelcut.events.spacing import Spacing
from reelcut.shots.detector import Change

SHORTEST_PART = 8  # In frames, for the parts into which the user's features divide a shot.


def plan_levels(
    footage: Description, level: EventLevel | None, spacing: Spacing, settings: _Settings = SETTINGS
) -> Plan:
    """Rank the boundaries of scenes, then those of shots, then those within shots."""
    changes, streams = footage.shots
    if footage.semantic and level != "shots":
        changes = _seen_in(footage.vectors, changes)
    kinds: dict[int, str] = {change.frame: change.kind for change in changes}
    cuts = list(kinds)
    if level != "shots" and streams == [(0, spacing.n_frames)]:
        return Plan()
    if level != "shots":
        for start, stop in streams:
            cuts += (start + _stream_boundaries(footage.vectors[start:stop])).tolist()

    scenes = group_shots(footage, np.sort(np.array(cuts, np.int64)), spacing, settings)
    if level is None and footage.semantic:
        return Plan(
            fixed=scenes.ranking, searched=scenes.searched, shortest=SHORTEST_PART, kinds=kinds
        )
    within = spacing.thin(_within_shots(footage, settings), scenes.ranking)
    fixed = np.concatenate([scenes.ranking, within])
    counts = {"scenes": scenes.n_automatic, "shots": len(scenes.ranking), None: len(fixed)}
    # The minimum length may have dropped a change of shot that a higher count has room for.
    fixed = spacing.thin(np.concatenate([fixed, np.setdiff1d(np.array(cuts, np.int64), fixed)]))
    return Plan(fixed=fixed, searched=scenes.searched, n_automatic=counts[level] + 1, kinds=kinds)


def _stream_boundaries(vectors: Vectors) -> Indices:
    """A photo stream has no shots, and is cut like any other sequence of features."""
    best = fit(reduced(vectors, one_unit=True)).chooser(Spacing(np.arange(len(vectors) + 1) + 1))
    return best(best.n_automatic)


def _within_shots(footage: Description, settings: _Settings) -> Indices:
    """The boundaries within long shots, best first. A source with no cut may be of any length."""
    changes, streams = footage.shots
    starts = [0, *(change.stop for change in changes)]
    stops = [*(change.start for change in changes), len(footage.vectors)]
    found = []
    for start, stop in zip(starts, stops, strict=True):
        is_long = footage.times[stop] - footage.times[start] >= settings.long_shot or not changes
        if is_long and not any(first < stop and start < last for first, last in streams):
            found += divide_shot(footage, start, stop, settings)
    return np.array([frame for _, frame in sorted(found, reverse=True)], np.int64)


def _seen_in(vectors: Vectors, changes: list[Change]) -> list[Change]:
    """The shot changes across which the user's features move more than they do in a usual step."""
    sample = np.linspace(0, len(vectors) - 2, 1000).astype(int)
    usual = np.median(np.abs(vectors[sample + 1] - vectors[sample]).sum(axis=1)) if changes else 0
    return [
        change
        for change in changes
        if np.abs(vectors[change.stop] - vectors[change.start - 1]).sum() > usual
    ]
