"""The HTML report on events, in which a user checks and corrects them."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reelcut.arrays import Indices
from reelcut.errors import ReelcutError
from reelcut.events.result import Events
from reelcut.export.events.key_frames import frames_of
from reelcut.export.events.tables import FORMULA
from reelcut.export.pages import css_colour, data_url, page
from reelcut.export.text import source_name, unit_of
from reelcut.images import fitted, resized
from reelcut.pictures.canvas import jpeg, png
from reelcut.pictures.events import event_colours, heat_map, peaks
from reelcut.progress import track
from reelcut.sources.frames import FrameSource
from reelcut.sources.opening import Source
from reelcut.sources.timeline import Timeline
from reelcut.text import clock, one_line
from reelcut.threads import one_core

_CURVE_POINTS = 1200  # One for each pixel of the page's width.
_SIMILARITY_SIZE = 256
# The slider has every count this near to the saved one, then steps of a quarter.
_NEAR_COUNTS = 6
_COUNT_STEP = 1.25
_FINEST_FACTOR = 3
# Besides the saved result, the slider's results hold at most this many events and pictures.
_SPARE_EVENTS = 20_000
_SPARE_PICTURES = 1500
# Frames beside a boundary have this longer side, and key frames half of it. Past this many they
# shrink, so that the page grows as the root of their number.
_LONGEST_SIDE, _FULL_SIZE_PICTURES = 640, 300
_JPEG_QUALITY = 75
# Neighbours within a gradual transition look alike, so its sides are shown from this far off.
_GRADUAL, _GRADUAL_SECONDS = ("dissolve", "fade", "wipe"), 0.75


def events_report(events: Events, source: Source | None) -> str:
    """One page with the timeline, both sides of each boundary, and a slider for the count."""
    timeline, pictures, no_pictures, similarity = events.timeline, {}, "", ""
    with one_core():
        results = _slider_results(events)
        if events.hierarchy is not None:
            similarity = data_url(png(heat_map(events.similarity(_SIMILARITY_SIZE))), "image/png")
        if timeline.kind != "features":
            try:
                pictures = _pictures(frames_of(timeline, source), results)
            except ReelcutError as error:  # A saved result is worth a report without its video.
                no_pictures = one_line(str(error))
    starts = np.unique(np.concatenate([result.starts for result in results])).tolist()
    ends = [*starts[1:], events.n_frames]

    def texts(values: Sequence[str] | None, frames: list[int]) -> dict[int, str] | None:
        return None if values is None else {frame: one_line(values[frame]) for frame in frames}

    times, download = timeline.times, f"{source_name(timeline)}.cuts.csv"
    ticks = np.linspace(0, events.n_frames, 5).round().astype(int).tolist()
    change = peaks(events.change, min(events.n_frames, _CURVE_POINTS))
    titled = zip(events.starts.tolist(), events.titles or (), strict=False)
    data = {
        "n_frames": events.n_frames,
        "first_frame": timeline.first_frame,
        "unit": unit_of(timeline),
        "saved": results.index(events),
        "results": [_result_data(result) for result in results],
        "titles": {start: one_line(title) for start, title in titled if title},
        "change": (change * 100).round().astype(int).tolist(),
        "times": None if times is None else {n: round(times[n], 6) for n in (0, *ends)},
        "damaged": [] if times is None else np.searchsorted(times, timeline.damaged).tolist(),
        "names": texts(timeline.names, starts + [end - 1 for end in ends]),
        "captured": texts(timeline.captured, starts),
        "pictures": pictures,
        "download": download,
        "formula": FORMULA.pattern,
    }
    return page(
        "events.html",
        timeline,
        data=data,
        axis=[f"{tick:,}" if times is None else clock(times[tick]) for tick in ticks],
        shape=timeline.size[1] / timeline.size[0] if timeline.size else 1,
        similarity=similarity,
        no_pictures=no_pictures,
        command=timeline.path and _command(timeline, download),
    )


def _slider_results(saved: Events) -> list[Events]:
    """The saved result and as many others as fit, nearest first, then ordered by count."""
    count = saved.n_events
    if saved.hierarchy is None:
        return [saved]
    most = min(saved.max_events, max(_FINEST_FACTOR * count, count + 2 * _NEAR_COUNTS))
    spread = np.geomspace(1, most, int(np.log(most) / np.log(_COUNT_STEP)) + 2).round().astype(int)
    near = range(max(1, count - _NEAR_COUNTS), min(most, count + _NEAR_COUNTS) + 1)
    results, shown, n_events = [saved], _shown_frames(saved), 0
    most_shown, saved_groups = len(shown) + _SPARE_PICTURES, saved.groups[saved.labels]
    for other in sorted({*spread.tolist(), *near} - {count}, key=lambda n: abs(n - count)):
        if n_events + other <= _SPARE_EVENTS:
            result = saved.cut(other)
            if other > count:  # The parts of a saved event belong together.
                result = replace(result, groups=saved_groups[result.key_frames])
            if len(with_it := shown | _shown_frames(result)) <= most_shown:
                results.append(result)
                shown, n_events = with_it, n_events + other
    return sorted(results, key=lambda result: result.n_events)


def _shown_frames(events: Events) -> set[int]:
    if events.timeline.kind == "features":
        return set()
    return {*events.key_frames.tolist(), *_sides(events).ravel().tolist()}


def _sides(events: Events) -> Indices:
    """For each boundary, the frames to show before and after it."""
    gradual = np.isin(events.kinds, _GRADUAL)
    reach = gradual * round(_GRADUAL_SECONDS * (events.timeline.rate or 0))
    lengths = events.ends - events.starts
    before = events.boundaries - 1 - np.minimum(reach, lengths[:-1] // 2)
    return np.stack([before, events.boundaries + np.minimum(reach, lengths[1:] // 2)], axis=1)


def _result_data(events: Events) -> dict[str, Any]:
    return {
        "starts": events.starts.tolist(),
        "keys": events.key_frames.tolist(),
        "groups": events.groups.tolist(),
        "colours": [css_colour(colour) for colour in event_colours(events.groups).tolist()],
        "kinds": events.kinds.tolist(),
        "strengths": events.strengths.round(6).tolist(),
        "sides": _sides(events).tolist(),
    }


def _pictures(source: FrameSource, results: list[Events]) -> dict[int, str]:
    """The address of a JPEG for each frame that some result shows."""
    frames = sorted(set[int]().union(*map(_shown_frames, results)))
    large = {frame for result in results for frame in _sides(result).ravel().tolist()}
    side = round(_LONGEST_SIDE * min(1, _FULL_SIZE_PICTURES / (len(large) or 1)) ** 0.25)
    images = source.images_at(results[0].timeline, frames, fitted(source.size, side))
    pictures = {}
    for frame, image in zip(frames, track(images, "pictures", len(frames)), strict=True):
        shown = image if frame in large else resized(image, fitted(image.shape[:2], side // 2))
        pictures[frame] = data_url(jpeg(shown, _JPEG_QUALITY), "image/jpeg")
    return pictures


def _command(timeline: Timeline, download: str) -> str:
    """What applies a download in the source's folder. A page that is shared shows no full path."""
    names = (source_name(timeline), download)
    source, cuts = (f"./{name}" if name.startswith("-") else name for name in names)
    words = ["reelcut", "events", source, "--cuts", cuts]
    if timeline.rate and timeline.kind != "video":
        words += ["--fps", str(timeline.rate)]
    if timeline.first_frame and timeline.times is not None:
        words += ["--start", f"{timeline.times[0]:.6f}".rstrip("0").rstrip(".")]
    if timeline.crop:
        words += ["--crop", ",".join(map(str, timeline.crop))]
    return shlex.join(words + ["--partial"] * timeline.partial)
