"""Results whose boundaries come from a user, not from a method."""

from collections.abc import Iterable, Sequence
from itertools import count, pairwise
from numbers import Real
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Singles
from reelcut.errors import ReelcutError
from reelcut.events.result import Events
from reelcut.sources.timeline import Timeline


class Listed(NamedTuple):
    """An event as a user gives it. What is not given is None."""

    start: int
    where: str
    """What a message calls its row."""
    title: str | None = None
    kind: str | None = None
    strength: float | None = None
    key_frame: int | None = None
    group: int | None = None


def listed_boundaries(
    boundaries: Iterable[int], titles: Iterable[str | None] | None
) -> list[Listed]:
    """The events that the arguments of `Events.with_boundaries` describe."""
    listed = [Listed(0, "the first event")]
    for index, frame in enumerate(boundaries):
        if isinstance(frame, bool) or not isinstance(frame, Real) or frame % 1 != 0:
            raise ReelcutError(f"boundaries[{index}]: {frame!r} is not a frame number")
        listed.append(Listed(int(frame), f"boundaries[{index}]"))
    if titles is None:
        return listed
    texts = [titles] if isinstance(titles, str) else list(titles)
    if len(texts) != len(listed) or not all(isinstance(text, str | None) for text in texts):
        raise ReelcutError(f"titles must hold one text for each event, which makes {len(listed)}")
    return [event._replace(title=text or "") for event, text in zip(listed, texts, strict=True)]


def listed_events(
    listed: Sequence[Listed], timeline: Timeline, change: Singles | None = None
) -> Events:
    """A result from a list whose first event starts at frame 0.

    A boundary is by default a "change" of strength 1. An event that does not hold its key frame
    is no longer the one that was described, so it gets its middle frame and a group of its own.
    """
    ends = _checked_ends(listed, timeline.n_frames)
    new_groups = count(max((e.group for e in listed if e.group is not None), default=-1) + 1)
    key_frames, groups = [], []
    for event, end in zip(listed, ends, strict=True):
        middle = (event.start + end) // 2
        key_frame = middle if event.key_frame is None else event.key_frame
        holds = event.start <= key_frame < end
        key_frames.append(key_frame if holds else middle)
        groups.append(event.group if holds and event.group is not None else next(new_groups))
    titles = tuple(event.title or "" for event in listed)
    return Events(
        boundaries=np.array(ends[:-1], np.int64),
        strengths=np.array([1.0 if e.strength is None else e.strength for e in listed[1:]]),
        kinds=np.array([event.kind or "change" for event in listed[1:]], str),
        key_frames=np.array(key_frames, np.int64),
        groups=np.array(groups, np.int64),
        titles=titles if any(titles) else None,
        change=np.zeros(timeline.n_frames, np.float32) if change is None else change,
        timeline=timeline,
    )


def corrected(events: Events, listed: Sequence[Listed]) -> Events:
    """`events` with other boundaries. What the list does not give is kept where it still holds.

    A boundary that stays keeps its kind, its strength and its event's title. An event takes the
    key frame and group of the one that held its middle frame, and the title if its start has moved.
    """
    old = [
        Listed(start, "", title, kind, strength, key_frame, group)
        for start, title, kind, strength, key_frame, group in zip(
            events.starts.tolist(),
            events.titles or [""] * events.n_events,
            [None, *events.kinds.tolist()],
            [None, *events.strengths.tolist()],
            events.key_frames.tolist(),
            events.groups.tolist(),
            strict=True,
        )
    ]
    by_start, placed = {event.start: event for event in old}, {event.start for event in listed}
    has_groups = any(event.group is not None for event in listed)  # Two numberings must not mix.
    filled = []
    for event, end in zip(listed, _checked_ends(listed, events.n_frames), strict=True):
        held = old[np.searchsorted(events.boundaries, (event.start + end) // 2, "right")]
        kept = by_start.get(event.start, event)
        if event.start not in by_start and held.start not in placed:
            kept = kept._replace(title=held.title)
            placed.add(held.start)
        if not has_groups:
            kept = kept._replace(key_frame=held.key_frame, group=held.group)
        given = {name: value for name, value in event._asdict().items() if value is not None}
        filled.append(kept._replace(**given))
    return listed_events(filled, events.timeline, events.change)


def _checked_ends(listed: Sequence[Listed], n_frames: int) -> list[int]:
    for before, event in pairwise(listed):
        if not 0 <= event.start < n_frames:
            raise ReelcutError(
                f"{event.where}: frame {event.start} is out of range; "
                f"the frames that were read are 0 to {n_frames - 1}"
            )
        if event.start <= before.start:
            raise ReelcutError(
                f"{event.where}: frame {event.start} is out of order; "
                f"it must come after the start of the event before it, frame {before.start}"
            )
    return [*(event.start for event in listed[1:]), n_frames]
