"""A video of regions drawn over their frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from reelcut.export.files import Draft
from reelcut.export.regions.stream import Numbered, Sink, Stream
from reelcut.export.text import partial_note
from reelcut.images import fitted, resized
from reelcut.media.encoding import add_comment
from reelcut.media.films import film_writer
from reelcut.pictures.regions import overlay

_LONGEST_SIDE = 1280  # It shows every border well enough.
# For frames with no rate: slow enough to see each photo, fast enough to see motion.
SLIDE_RATE = Fraction(10)


@contextmanager
def overlay_writer(draft: Draft, stream: Stream) -> Iterator[Sink]:
    """Write the frames at the source's own times."""
    size, start = fitted(stream.size, _LONGEST_SIDE), None

    def add(item: Numbered) -> None:
        nonlocal start
        frame = item.frame
        picture = resized(frame.picture.image(), size)
        drawn = overlay(picture, frame.labels, has_background=stream.has_background)
        # Capture times, with no rate, would make a video as long as the day that was shot.
        if stream.rate is None or frame.time is None:
            add_picture(drawn, float(item.number / SLIDE_RATE), float(1 / SLIDE_RATE))
        else:
            start = frame.time if start is None else start
            add_picture(drawn, frame.time - start, frame.duration)

    with film_writer(draft.path, size, stream.rate or SLIDE_RATE) as add_picture:
        yield add
    if note := partial_note(stream.timeline()):
        add_comment(draft.path, note)
