"""Save events in the format that a file's extension names."""

from pathlib import Path

from reelcut.errors import ReelcutError
from reelcut.events.result import Events
from reelcut.export.events.chapters import ffmetadata, webvtt, youtube
from reelcut.export.events.edit_lists import edl, otio_json
from reelcut.export.events.edit_xml import (
    FINAL_CUT_ADAPTER,
    PREMIERE_ADAPTER,
    final_cut_xml,
    premiere_xml,
)
from reelcut.export.events.edits import import_otio
from reelcut.export.events.json_file import events_json
from reelcut.export.events.tables import events_csv
from reelcut.export.files import drafting
from reelcut.export.records import Record, StrPath
from reelcut.export.text import delimiter_of
from reelcut.sources.frames import FrameSource
from reelcut.sources.opening import FeatureSource, Source
from reelcut.sources.timeline import Timeline
lazy from reelcut.export.events.report import events_report

_TIMED = {
    ".vtt": webvtt,
    ".ffmeta": ffmetadata,
    ".ffmetadata": ffmetadata,
    ".txt": youtube,
    ".edl": edl,
    ".otio": otio_json,
    ".xml": premiere_xml,
    ".fcpxml": final_cut_xml,
}
_ADAPTERS = {".otio": None, ".xml": PREMIERE_ADAPTER, ".fcpxml": FINAL_CUT_ADAPTER}
SUFFIXES = (".json", ".csv", ".tsv", *_TIMED, ".html")


def check_events_file(
    path: StrPath, source: FrameSource | FeatureSource | Timeline | None = None
) -> None:
    """Refuse, before any work, a format that is unknown, not installed or not in `source`."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise ReelcutError(f"cannot save events as {path}; end it in one of {', '.join(SUFFIXES)}")
    if suffix in _ADAPTERS:
        import_otio(_ADAPTERS[suffix])
    if suffix in _TIMED and source is not None and not _has_times(source):
        raise ReelcutError(
            f"{path} needs times and the source has none; give it a frame rate with --fps"
        )


def save_events(
    events: Events,
    path: StrPath,
    *,
    source: Source | None = None,
    force: bool = False,
    record: Record | None = None,
) -> None:
    """Write events as JSON, a table, chapters, an edit list or an HTML report.

    An existing file is replaced only with `force`. `read_record` gives `record` back.
    A report takes its pictures from the result's own file, unless `source` gives the frames.
    """
    timeline = events.timeline
    check_events_file(path, timeline)
    with drafting(
        path, source=timeline.path, force=force, record=record, damage=timeline.damage
    ) as draft:
        text = _text(events, Path(path), source, record)
        draft.path.write_text(text, encoding="utf-8", errors="replace", newline="")


def _text(events: Events, path: Path, source: Source | None, record: Record | None) -> str:
    suffix = path.suffix.lower()
    if suffix == ".json":
        return events_json(events, record)
    if suffix == ".html":
        return events_report(events, source)
    if suffix in _TIMED:
        return _TIMED[suffix](events)
    return events_csv(events, delimiter_of(path))


def _has_times(source: FrameSource | FeatureSource | Timeline) -> bool:
    if isinstance(source, FrameSource):
        return source.has_times
    return (source if isinstance(source, Timeline) else source.timeline).times is not None
