"""Refuse a run of the published method that would not fit, and say which changes would."""

import bisect
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from reelcut.errors import ReelcutError
from reelcut.regions.paper.plan import Plan
from reelcut.text import counted

ADVISED_SHARE = 0.95  # Advice must still hold when the room has changed a little.
# Nyström's time is cubic, so a little past this it takes hours. The other solvers' is linear.
MAX_CUBIC_SECONDS = 60


class Room(NamedTuple):
    """Free bytes."""

    memory: float
    disk: float

    def lack(self, plan: Plan) -> str | None:
        """What a plan needs too much of, in words."""
        if (seconds := plan.cubic_seconds()) > MAX_CUBIC_SECONDS:
            minutes = math.ceil(seconds / 60)
            return f"about {minutes:,} minutes for its {plan.n_columns:,} columns, and may take one"
        for needed, free, what in (
            (plan.peak_bytes(), self.memory, "memory"),
            (plan.file_bytes(), self.disk, "disk in the temporary folder (TMPDIR)"),
        ):
            if needed > free:
                return f"about {needed / 1e9:,.1f} GB of {what}, and {free / 1e9:,.1f} GB is free"
        return None


def check_counts(plan: Plan, name: str) -> None:
    """Refuse a count that the clip has too few pixels for."""
    counts = {
        "n_regions": plan.n_regions,
        "n_clusters": plan.options.n_clusters,
        "rank": plan.options.rank,
    }
    for option, count in counts.items():
        if count is not None and count > plan.n_pixels:
            raise ReelcutError(
                f"{option} is {count}, but {name} has only {plan.n_pixels} pixels; ask for fewer"
            )


def check_room(plan: Plan, name: str, room: Room, *, length_known: bool = True) -> None:
    """Refuse a plan that needs too much memory, disk or time."""
    lack = room.lack(plan)
    if lack is None:
        return
    room = Room(room.memory * ADVISED_SHARE, room.disk * ADVISED_SHARE)
    ways = _cheaper_options(plan, room) if length_known else []
    if count := _most(lambda n: replace(plan, n_frames=n), plan.n_frames, room):
        ways.append(f"select at most {counted(count, 'frame')} (start and end)")
    ways.append("leave out `method`, as the default takes any length")
    height, width = plan.size
    frames = f"{plan.n_frames}{'' if length_known else ' or more'} frames of {width}x{height}"
    raise ReelcutError(
        f'for {name} ({frames}), method "{plan.options.solver}" needs {lack}; {", or ".join(ways)}'
    )


def _cheaper_options(plan: Plan, room: Room) -> list[str]:
    """The options of which any one would make the whole clip fit."""

    def changed(**options: Any) -> Plan:
        return replace(plan, options=replace(plan.options, **options))

    ways = []
    if not room.lack(changed(solver="paper")):
        ways.append('use method "paper"')
    if percent := _most(lambda n: changed(sampled=n / 100), int(100 * plan.options.sampled), room):
        ways.append(f"set sampled={percent / 100} in PaperRegions")
    if plan.options.rank or plan.options.n_clusters:
        if rank := _most(lambda n: changed(rank=n), plan.rank, room):
            ways.append(f"set rank={rank} in PaperRegions")
    elif (count := _most(lambda n: replace(plan, n_regions=n), plan.n_clusters, room)) > 1:
        ways.append(f"ask for at most {count} regions (n_regions, -n)")
    return ways


def _most(plan_for: Callable[[int], Plan], limit: int, room: Room) -> int:
    """The largest number up to `limit` whose plan fits, or 0."""
    return bisect.bisect_left(range(1, limit + 1), True, key=lambda n: bool(room.lack(plan_for(n))))
