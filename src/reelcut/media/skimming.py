"""Read a video for small pictures: in chunks, side by side, and without the frames that can go."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from queue import SimpleQueue

from reelcut.crew import Crew, Task
from reelcut.media import h264
from reelcut.media.chunk_reader import ChunkReader, Seen
from reelcut.media.chunks import Chunk, chunks_of
from reelcut.media.clock import INSTANT, Clock
from reelcut.media.damage import ONE_FRAME_A_PACKET
from reelcut.media.decoding import Decoded, Decoder, configure
from reelcut.media.demuxing import Demuxer, open_video
from reelcut.media.glimpses import Glimpse, Skim
from reelcut.media.video import Video


class Skimmer[View]:
    """One pass over the frames in a `span` of seconds. Some before and after it come out too.

    Each chunk is decoded from a fresh start, so the number of threads changes nothing. Where
    anything is unusual, the `decoder` reads that chunk whole, and so finds and names any damage.
    """

    def __init__(
        self, video: Video, decoder: Decoder, skim: Skim[View], span: tuple[float, float]
    ) -> None:
        self._video, self._decoder, self._skim, self._span = video, decoder, skim, span
        self._clock = Clock(decoder.clock.step, 0.0)
        self._decoded = iter(decoder)
        self._ahead: Decoded | None = None  # It lay beyond the last chunk that was read whole.
        self._idle: SimpleQueue[ChunkReader[View]] = SimpleQueue()

    def glimpses(self, threads: int) -> Iterator[Glimpse[View]]:
        """Every frame, in the order in which they are shown."""
        with ExitStack() as files, Crew(threads) as crew:
            demuxer = files.enter_context(open_video(self._video.path))
            references = h264.references_of(demuxer.stream.codec_context)
            if not _can_divide(demuxer) or (references is None and crew.size == 1):
                yield from self._read_whole(Chunk(0.0))
                return
            for count in range(crew.size):
                own = files.enter_context(open_video(demuxer.path)) if count else demuxer
                configure(codec := own.stream.codec_context, rough=True)
                display = self._video.new_display()
                self._idle.put(ChunkReader(codec, display, self._skim, self._span))
            tick = 0.0 if demuxer.form == "avi" else demuxer.tick
            for chunk, seen in crew.results(self._tasks(demuxer, references), 2 * crew.size):
                if seen is None or chunk.start <= self._clock.time:
                    yield from self._read_whole(chunk)
                else:
                    yield from self._fill_in(chunk, seen, tick)

    def _tasks(
        self, demuxer: Demuxer, references: h264.References | None
    ) -> Iterator[Task[tuple[Chunk, list[Seen[View]] | None]]]:
        """One for each chunk that reaches into the span."""
        start, end = self._span
        for chunk in chunks_of(demuxer, self._video.origin or 0.0):
            spare = references.spare(chunk.packets) if references else None
            if references and spare is None:
                chunk.give_up()
            if chunk.stop > start:
                yield Task(partial(self._attempt, chunk, spare))
            if chunk.stop >= end:
                return

    def _attempt(
        self, chunk: Chunk, spare: set[int] | None
    ) -> tuple[Chunk, list[Seen[View]] | None]:
        reader = self._idle.get()
        try:
            return chunk, reader.read(chunk, spare)
        finally:
            self._idle.put(reader)

    def _fill_in(
        self, chunk: Chunk, seen: list[Seen[View]], tick: float
    ) -> Iterator[Glimpse[View]]:
        """The seen frames and those between. A packet's duration is in ticks."""
        clock, views = self._clock, {each.number: (each.view, each.is_key) for each in seen}
        for index, (time, number, packet) in enumerate(chunk.shown(), chunk.first_index):
            clock.advance(time, max(packet.duration or 0, 0) * tick)
            view, is_key = views.get(number, (None, False))
            yield Glimpse(index, clock.time, view, clock.end - clock.time, is_key)

    def _read_whole(self, chunk: Chunk) -> Iterator[Glimpse[View]]:
        self._decoder.wanted = max(self._decoder.wanted, chunk.start)
        while item := self._ahead or next(self._decoded, None):
            self._ahead = item if item.time >= chunk.stop - INSTANT else None
            if self._ahead:
                return
            index, time, duration, frame, _ = item
            if time > self._clock.time and time >= self._span[0]:
                self._clock.time = time
                view = self._skim.look(partial(self._video.display.image, frame, rough=True))
                yield Glimpse(index, time, view, duration, frame.key_frame)


def _can_divide(demuxer: Demuxer) -> bool:
    """Whether the packets alone say which frames there are, and when."""
    codec = demuxer.stream.codec_context
    return demuxer.is_ordered and (codec.name in ONE_FRAME_A_PACKET or codec.codec.intra_only)
