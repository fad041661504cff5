"""The HTML report on events."""

import math
from collections.abc import Sequence

import numpy as np

from reelcut.errors import ReelcutError
from reelcut.events.result import Events
from reelcut.export.events.key_frames import frames_of
from reelcut.export.events.thumbnails import thumbnails
from reelcut.export.pages import css_colour, data_url, page
from reelcut.export.text import unit_of
from reelcut.pictures.canvas import PALETTE, png
from reelcut.pictures.events import heat_map, peaks
from reelcut.sources.opening import Source
from reelcut.text import clock, one_line
from reelcut.threads import one_core

_CURVE_POINTS = 1200  # One for each pixel of the page's width.
_SIMILARITY_SIZE = 256
# The slider has every count this near to the saved one, then steps of a quarter.
_NEAR_COUNTS = 6
_COUNT_STEP = 1.25
_FINEST_FACTOR = 3
# Besides the saved result, the slider's results hold at most this many events in all.
_MOST_EVENTS = 20_000
# With no decoding to dwarf it, each count of a long table costs a tenth of the run. So such a
# slider has as many stops as cut this many rows in all, or at least these.
_MOST_ROWS_CUT = 500_000
_CHIEF_FACTORS = (0.5, 0.75, 1.5, 2)


def events_report(events: Events, source: "Source | None") -> str:
    """One page with the timeline, key frames, self-similarity and a slider for the count."""
    timeline, pictures, no_pictures, similarity = events.timeline, {}, "", ""
    with one_core():
        results = [events if n == events.n_events else events.cut(n) for n in _counts(events)]
        if events.hierarchy is not None:
            similarity = data_url(png(heat_map(events.similarity(_SIMILARITY_SIZE))), "image/png")
        if timeline.kind != "features":
            try:
                pictures = thumbnails(frames_of(timeline, source), events, results)
            except ReelcutError as error:  # A saved result is worth a report without its video.
                no_pictures = one_line(str(error))
    starts = np.unique(np.concatenate([result.starts for result in results])).tolist()
    ends = [*starts[1:], events.n_frames]

    def texts(values: Sequence[str] | None, frames: list[int]) -> dict[int, str] | None:
        return None if values is None else {frame: one_line(values[frame]) for frame in frames}

    times = timeline.times
    ticks = np.linspace(0, events.n_frames, 5).round().astype(int).tolist()
    change = peaks(events.change, min(events.n_frames, _CURVE_POINTS))
    data = {
        "n_frames": events.n_frames,
        "unit": unit_of(timeline),
        "saved": results.index(events),
        "results": [
            {
                "starts": result.starts.tolist(),
                "keys": result.key_frames.tolist(),
                "groups": result.groups.tolist(),
            }
            for result in results
        ],
        "change": (change * 100).round().astype(int).tolist(),
        "times": None if times is None else {frame: clock(times[frame]) for frame in (0, *ends)},
        "names": texts(timeline.names, starts + [end - 1 for end in ends]),
        "captured": texts(timeline.captured, starts),
        "palette": [css_colour(colour) for colour in PALETTE.tolist()],
        "pictures": {frame: data_url(image, "image/jpeg") for frame, image in pictures.items()},
    }
    axis = [f"{tick:,}" if times is None else clock(times[tick]) for tick in ticks]
    return page(
        "events.html",
        timeline,
        data=data,
        axis=axis,
        similarity=similarity,
        no_pictures=no_pictures,
    )


def _counts(events: Events) -> list[int]:
    """The slider's stops."""
    saved = events.n_events
    if events.hierarchy is None:
        return [saved]
    most = min(events.max_events, max(_FINEST_FACTOR * saved, saved + 2 * _NEAR_COUNTS))
    spread = np.geomspace(1, most, int(np.log(most) / np.log(_COUNT_STEP)) + 2).round().astype(int)
    near = sorted(
        range(saved - _NEAR_COUNTS, saved + _NEAR_COUNTS + 1), key=lambda n: abs(n - saved)
    )
    chief = [round(saved * factor) for factor in _CHIEF_FACTORS]
    n_stops = math.inf
    if events.timeline.kind == "features":
        n_stops = max(len(chief), _MOST_ROWS_CUT / events.n_frames)
    counts, total = {saved}, 0
    for count in (*chief, *near, *spread.tolist()):
        fits = len(counts) <= n_stops and total + count <= _MOST_EVENTS
        if fits and 1 <= count <= most and count not in counts:
            counts.add(count)
            total += count
    return sorted(counts)
