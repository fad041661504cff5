"""The small pictures of a report, chosen so that little of the source is decoded again."""

import bisect

import numpy as np
from numpy.typing import NDArray

from reelcut.events.result import Events
from reelcut.images import fitted
from reelcut.pictures.canvas import jpeg
from reelcut.progress import track
from reelcut.sources.frames import FrameSource
from reelcut.sources.timeline import Timeline

# Pictures shrink as they grow in number, so that a page stays under about 10 MB.
_MOST_PICTURES = 2000
_ALL_PIXELS = 24_000_000
_LONGEST_SIDE = 320
_JPEG_QUALITY = 75
# Pictures that only other counts need may cost this share of the frames, or this many pixels.
_SPARE_SHARE = 0.03
_SPARE_PIXELS = 20_000_000
_KEY_FRAME_COST = 5  # A codec's key frame takes about as long to decode as this many others.


def thumbnails(source: FrameSource, saved: Events, others: list[Events]) -> dict[int, bytes]:
    """JPEGs by frame: the saved key frames, and cheap frames for other events that have none."""
    timeline = saved.timeline
    longest = np.argsort(saved.starts - saved.ends, kind="stable")[:_MOST_PICTURES]
    chosen: list[int] = np.sort(saved.key_frames[longest]).tolist()
    costs = _costs(timeline)
    spare = max(_SPARE_SHARE * saved.n_frames, _SPARE_PIXELS / (source.size[0] * source.size[1]))
    for result in others:
        for start, end, key in zip(result.starts, result.ends, result.key_frames, strict=True):
            is_shown = bisect.bisect_left(chosen, start) < bisect.bisect_left(chosen, end)
            if is_shown or len(chosen) == _MOST_PICTURES:
                continue
            cheapest = start + costs[start:end].argmin()
            frame = int(key if costs[key] == costs[cheapest] else cheapest)
            if costs[frame] <= spare:
                spare -= costs[frame]
                bisect.insort(chosen, frame)
    size = fitted(source.size, _LONGEST_SIDE)
    shrink = min(1, (_ALL_PIXELS / (len(chosen) * size[0] * size[1])) ** 0.5)
    images = source.images_at(timeline, chosen, fitted(size, round(max(size) * shrink)))
    jpegs = (jpeg(image, _JPEG_QUALITY) for image in track(images, "key frames", len(chosen)))
    return dict(zip(chosen, jpegs, strict=True))


def _costs(timeline: Timeline) -> NDArray[np.int64]:
    """How many frames' worth of decoding it takes to reach each frame."""
    if timeline.entries is None:
        return np.ones(timeline.n_frames, np.int64)
    keys = np.union1d([0], timeline.entries)
    frames = np.arange(timeline.n_frames)
    latest: NDArray[np.int64] = keys[np.searchsorted(keys, frames, side="right") - 1]
    return _KEY_FRAME_COST + frames - latest
