"""Join a method to the writers, so that frames stream from a source into files."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from reelcut.errors import ReelcutError
from reelcut.export.files import Draft, check_outputs, drafting, explained, together
from reelcut.export.records import Record, StrPath
from reelcut.export.regions.overlay import overlay_writer
from reelcut.export.regions.stream import Numbered, Sink, Stream
from reelcut.export.regions.tables import table_writer, tracks_writer
from reelcut.export.regions.volumes import check_room, is_folder, volume_writer
from reelcut.regions.options import PaperRegions, Solver
from reelcut.regions.result import Level
from reelcut.regions.segment import stream_regions
from reelcut.sources.opening import ReadOptions, Source, open_frames
from reelcut.sources.timeline import Timeline
from reelcut.threads import one_core
lazy from reelcut.export.regions.report import report_writer


def _report_writer(draft: Draft, stream: Stream) -> AbstractContextManager[Sink]:
    return report_writer(draft, stream)  # Naming it in the table would load Jinja in every run.


_WRITERS: dict[str, Callable[[Draft, Stream], AbstractContextManager[Sink]]] = {
    "labels": volume_writer,
    "table": table_writer,
    "tracks": tracks_writer,
    "overlay": overlay_writer,
    "report": _report_writer,
}
_SUFFIXES = {
    "table": (".csv", ".tsv"),
    "tracks": (".csv", ".tsv", ".txt"),
    "overlay": (".mp4",),
    "report": (".html",),
}


@dataclass(frozen=True, eq=False)
class SavedRegions:
    """What `save_regions` wrote, without the labels."""

    n_frames: int
    n_regions: int
    """How many ids there are. With objects, the background is one of them."""
    timeline: Timeline


def save_regions(
    source: Source,
    *,
    labels: StrPath | None = None,
    table: StrPath | None = None,
    tracks: StrPath | None = None,
    overlay: StrPath | None = None,
    report: StrPath | None = None,
    force: bool = False,
    record: Record | None = None,
    level: Level = None,
    n_regions: int | None = None,
    method: Solver | PaperRegions | None = None,
    detail: float = 1.0,
    **reading: Unpack[ReadOptions],
) -> SavedRegions:
    """Segment as `segment_regions` does, but into files, so that any length fits in memory.

    `labels` is a .npy, .tif or COCO .json file, or a folder for PNGs. `table` and `tracks` are
    .csv or .tsv files, and `tracks` may be MOTChallenge .txt. `overlay` is an .mp4 file, and
    `report` an .html file. All appear at the end, or none does.
    """
    named = zip(_WRITERS, (labels, table, tracks, overlay, report), strict=True)
    paths = {kind: path for kind, path in named if path is not None}
    opened = open_frames(source, **reading)
    folder_kind = "labels" if labels is not None and is_folder(labels) else None
    _check_paths(paths, folder_kind, opened.path, force)
    if labels is not None:
        check_room(labels, opened.expected_frames or 1, opened.size)
    frames = stream_regions(opened, level=level, n_regions=n_regions, method=method, detail=detail)
    stream = Stream(
        size=opened.size,
        rate=opened.rate,
        expected_frames=opened.expected_frames,
        corner=(opened.selection.crop or (0, 0))[:2],
        has_background=level == "objects",
        timeline=lambda: opened.timeline,
    )
    with together(), one_core(), ExitStack() as stack:
        drafts, sinks, found = [], {}, 0
        for kind, path in paths.items():
            writing = drafting(
                path, source=opened.path, force=force, record=record, folder=kind == folder_kind
            )
            drafts.append(stack.enter_context(writing))
            sinks[path] = stack.enter_context(_WRITERS[kind](drafts[-1], stream))
        for number, frame in enumerate(frames):
            found, item = max(found, int(frame.labels.max()) + 1), Numbered(number, frame)
            for path, sink in sinks.items():
                with explained(path):
                    sink(item)
        for draft in drafts:
            draft.damage = opened.timeline.damage
    return SavedRegions(opened.timeline.n_frames, found, opened.timeline)


def _check_paths(
    paths: Mapping[str, StrPath], folder_kind: str | None, source: Path | None, force: bool
) -> None:
    """Refuse, before any work, a wrong extension or an output that `check_outputs` refuses."""
    for kind, path in paths.items():
        if kind in _SUFFIXES and Path(path).suffix.lower() not in _SUFFIXES[kind]:
            endings = " or ".join(_SUFFIXES[kind])
            raise ReelcutError(f"cannot save the {kind} as {path}; end it in {endings}")
    files = [path for kind, path in paths.items() if kind != folder_kind]
    folders = [path for kind, path in paths.items() if kind == folder_kind]
    check_outputs(files, folders=folders, inputs=[source], force=force)
