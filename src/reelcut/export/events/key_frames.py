"""Each event's key frame as an image."""

from reelcut.errors import ReelcutError
from reelcut.events.result import Events
from reelcut.export.events.names import event_stems
from reelcut.export.files import drafting
from reelcut.export.records import Record, StrPath
from reelcut.pictures.canvas import jpeg
from reelcut.progress import track
from reelcut.sources.frames import FrameSource
from reelcut.sources.opening import FeatureSource, Source, open_frames
from reelcut.sources.timeline import Timeline
from reelcut.threads import one_core

_JPEG_QUALITY = 92  # As a camera's: no visible loss, at a tenth of a PNG's size and time.


def check_key_frames(source: FrameSource | FeatureSource | Timeline) -> None:
    """Refuse, before any work, a source that has no pictures."""
    if isinstance(source, FeatureSource) or source.kind == "features":
        raise ReelcutError("key frames need a video or photos, and the source holds features")


def frames_of(timeline: Timeline, source: Source | None) -> FrameSource:
    """`source`, or else the file or folder that a result was made from."""
    if source is not None:
        return open_frames(source)
    if timeline.path is None:
        raise ReelcutError("this result was not made from a file; pass its frames as source=")
    return open_frames(timeline.path, partial=timeline.partial, crop=timeline.crop)


def save_key_frames(
    events: Events,
    folder: StrPath,
    *,
    source: Source | None = None,
    force: bool = False,
    record: Record | None = None,
) -> None:
    """Write event-001.jpg and so on, upright and at full size.

    The frames come from the result's own file, unless `source` gives them.
    """
    timeline = events.timeline
    check_key_frames(timeline)
    frames = frames_of(timeline, source)
    with (
        one_core(),
        drafting(
            folder,
            source=frames.path,
            force=force,
            record=record,
            damage=timeline.damage,
            folder=True,
        ) as draft,
    ):
        images = frames.images_at(timeline, events.key_frames.tolist())
        stems = event_stems(events)
        for stem, image in zip(stems, track(images, "key frames", len(stems)), strict=True):
            (draft.path / f"{stem}.jpg").write_bytes(jpeg(image, _JPEG_QUALITY))
