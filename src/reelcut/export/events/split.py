"""One clip, or one folder of photos, for each event."""

import shutil
from pathlib import Path

from reelcut.errors import ReelcutError
from reelcut.events.result import Events
from reelcut.export.events.names import event_stems
from reelcut.export.files import drafting
from reelcut.export.records import Record, StrPath
from reelcut.export.text import partial_note
from reelcut.media.excerpts import Excerpts
from reelcut.progress import track
from reelcut.sources.frames import FrameSource
from reelcut.sources.opening import FeatureSource
from reelcut.sources.timeline import Timeline
lazy from reelcut.media.clips import encode_clips
lazy from reelcut.media.clips_copied import copy_clips


def check_split(source: FrameSource | FeatureSource | Timeline) -> None:
    """Refuse, before any work, a source that is neither a video nor photos."""
    about = source.timeline if isinstance(source, FeatureSource) else source
    if about.kind not in ("video", "photos") or about.path is None:
        raise ReelcutError(
            f"only a video or a folder of photos can be split, and {about.path or 'the source'} "
            "is neither; slice it with the events' starts and ends"
        )


def split_events(
    events: Events,
    folder: StrPath,
    *,
    copy: bool = False,
    force: bool = False,
    record: Record | None = None,
) -> list[str]:
    """Write event-001.mp4 and so on, frame-exact and with audio; for photos, folders of copies.

    `copy` keeps the video as it is coded, so a clip may have to start or end outside its event.
    Returns notes for the user: each such cut, and any audio that could not be carried over.
    """
    timeline = events.timeline
    check_split(timeline)
    source = timeline.path
    assert source is not None
    if not source.exists():
        raise ReelcutError(f"{source} is no longer there, so it cannot be split")
    with drafting(
        folder, source=source, force=force, record=record, damage=timeline.damage, folder=True
    ) as draft:
        stems = [draft.path / stem for stem in event_stems(events)]
        if timeline.kind == "photos":
            _copy_photos(events, source if source.is_dir() else source.parent, stems)
            return []
        assert timeline.times is not None
        assert timeline.rate is not None
        note = partial_note(timeline)
        excerpts = Excerpts(
            source, timeline.rate, timeline.times, events.starts, events.ends, stems, note
        )
        return (copy_clips if copy else encode_clips)(excerpts)


def _copy_photos(events: Events, album: Path, folders: list[Path]) -> None:
    photos = zip(events.timeline.names or (), events.labels.tolist(), strict=True)
    for name, event in track(photos, "copying", events.n_frames, "photos"):
        if Path(name).name != name or not (album / name).is_file():
            raise ReelcutError(f"{name} is no longer in {album}")
        folders[event].mkdir(exist_ok=True)
        shutil.copy2(album / name, folders[event] / name)
