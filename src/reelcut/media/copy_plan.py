"""Choose the packets of each clip that is copied, and check the clips once they are written.

A clip holds its whole excerpt. It starts at a key frame that is not after the excerpt's first
frame, and runs on to any later frame that one of the excerpt's own is predicted from.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Indices
from reelcut.errors import DamagedError, ReelcutError
from reelcut.media.clock import INSTANT
from reelcut.media.demuxing import Demuxer, open_video
from reelcut.media.excerpts import Excerpts
from reelcut.media.video import Video
from reelcut.text import clock, counted

_CHECK_SIZE = 36, 64
_CHECK_LEVELS = 2  # Mean difference. Intra refresh leaves a little; a lost header leaves far more.


class NotCopyableError(ReelcutError):
    def __init__(self, path: Path, reason: object) -> None:
        super().__init__(f"{path} cannot be split without re-encoding ({reason}); leave out --copy")


class Table(NamedTuple):
    """A row for each video packet. Times are seconds from the first frame."""

    due: Doubles
    """When it is decoded, or NaN if the file does not say."""
    stamps: Doubles
    """When the file says that it is shown, or NaN."""
    shown: Doubles
    """When its frame is shown, or NaN if it is hidden or gives none."""
    keys: Indices
    """The first packet and the key frames."""
    is_plain: bool
    """Whether the stamps are the frames' times, so that nothing had to be decoded."""


class Clip(NamedTuple):
    path: Path
    numbers: range
    """Its video packets."""
    dropped: frozenset[int]
    """Those among them that lean on frames from before its key frame."""
    span: tuple[float, float]
    """The source's times at which it starts and ends."""
    cuts: tuple[float, float]
    """Those of its excerpt."""


def packet_table(demuxer: Demuxer, video: Video, times: Doubles) -> Table:
    """Read all the video's packets, and decode them too if their stamps lack any of `times`."""
    rows = ((p.dts, stamp, p.is_keyframe, p.is_discard) for _, stamp, p, _ in demuxer)
    table: NDArray[Any] = np.fromiter(rows, np.dtype((float, 4)))
    dts, stamps, is_key, hidden = table.T
    due, stamps = dts * demuxer.tick - (video.origin or 0), stamps - (video.origin or 0)
    shown = np.where(hidden, np.nan, stamps)
    ordered = np.append(np.sort(shown), np.nan)
    is_plain = (ordered[np.searchsorted(ordered, times - INSTANT)] < times + INSTANT).all()
    if not is_plain:
        shown[:], is_key = np.nan, is_key * hidden
        with suppress(DamagedError):  # Only a partial result is made from a file that ends early.
            for item in video.decoder(rough=True):
                shown[item.packet], is_key[item.packet] = item.time, item.frame.key_frame
    return Table(due, stamps, shown, np.union1d([0], np.flatnonzero(is_key)), bool(is_plain))


def plan_clips(excerpts: Excerpts, table: Table, suffix: str, earlier: int) -> Iterator[Clip]:
    """Each excerpt's clip, from `earlier` key frames before the nearest one."""
    due, stamps, shown, keys, is_plain = table
    times, order = excerpts.times, np.argsort(shown, kind="stable")
    places, stops = np.searchsorted(shown[order], times - INSTANT), np.maximum.accumulate(order) + 1
    for path, start, end in excerpts.named(suffix):
        own, event = order[places[start] : places[end]], f"the event at {clock(times[start])}"
        if len(own) < end - start:
            raise NotCopyableError(excerpts.path, f"its packets lack frames of {event}")
        key = int(np.searchsorted(keys, own.min(), "right")) - 1
        key -= earlier + bool(shown[keys[key]] > times[start] + INSTANT)
        numbers = np.arange(keys[max(key, 0)], stops[places[end] - 1])
        first = int(numbers[0])
        if (np.diff(due[numbers]) < 0).any():
            raise NotCopyableError(excerpts.path, f"its edit list steps back in {event}")
        leading = (shown[numbers] < stamps[first] - INSTANT) & (is_plain and first > 0)
        kept = numbers[~leading & ~np.isnan(shown[numbers])]
        zero = np.nan_to_num(due[first]) if np.isnan(stamps[first]) else np.nanmin(stamps[kept])
        span = zero, max(times[end], shown[kept].max() + float(1 / excerpts.rate))
        dropped = frozenset(numbers[leading].tolist())
        yield Clip(path, range(first, numbers[-1] + 1), dropped, span, (times[start], times[end]))


def check_clips(video: Video, table: Table, clips: list[Clip]) -> list[str]:
    """Open each clip as a player would. Returns a note for each cut that had to move."""
    notes, firsts, pictures = [], [], []
    for path, numbers, dropped, _, (start, end) in clips:
        shown = table.shown[[number for number in numbers if number not in dropped]]
        try:
            written = Video(path)
            with open_video(path) as demuxer:
                n_packets = sum(1 for _ in demuxer)
            items = [written.first] if table.is_plain else written.decoder()
            found = np.take(shown, [item.packet for item in items], mode="clip")
        except ReelcutError:
            raise NotCopyableError(video.path, f"{path.name} would not play") from None
        own, first = shown[(shown > start - INSTANT) & (shown < end - INSTANT)], float(found[0])
        whole = n_packets >= len(shown) if table.is_plain else np.isin(own, found).all()
        if not (whole and first < start + INSTANT):
            raise NotCopyableError(video.path, f"{path.name} would lose frames")
        if not set(written.audio_codecs) <= set(video.audio_codecs):
            raise NotCopyableError(video.path, f"{path.name} would lose its audio")
        if not written.first.frame.is_corrupt:
            firsts.append(first)
            pictures.append(video.display.image(written.first.frame, _CHECK_SIZE))
        if first < start - INSTANT:
            notes.append(
                f"{path.name} starts {start - first:.3f} s early, at the key frame at "
                f"{clock(first)}; its cut is at {clock(start)}"
            )
        if late := int((shown > end - INSTANT).sum()):
            notes.append(f"{path.name} ends {counted(late, 'frame')} after its cut at {clock(end)}")
    for item, picture in zip(video.frames_at(firsts, sparse=True), pictures, strict=True):
        source = video.display.image(item.frame, _CHECK_SIZE)
        if np.abs(source.astype(int) - picture).mean() > _CHECK_LEVELS:
            raise NotCopyableError(video.path, f"the picture at {clock(item.time)} would change")
    return notes
