"""Segment a source into regions and write every output in the same streaming pass."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from reelcut.errors import ReelcutError
from reelcut.export.files import Draft, check_outputs, drafting, explained, together
from reelcut.export.records import Record, StrPath
from reelcut.export.regions.overlay import OVERLAY_SIDE, REPORT_SIDE, Shown, Tapped, overlay_writer
from reelcut.export.regions.table import RegionTable, write_table
from reelcut.export.regions.volumes import check_room, is_folder, label_writer
from reelcut.regions.options import PaperRegions, Solver
from reelcut.regions.result import LabelledFrame
from reelcut.regions.segment import stream_regions
from reelcut.sources.opening import ReadOptions, Source, open_frames
from reelcut.sources.timeline import Timeline
from reelcut.threads import one_core

_SUFFIXES = {"table": (".csv", ".tsv"), "overlay": (".mp4",), "report": (".html",)}


@dataclass(frozen=True, eq=False)
class SavedRegions:
    """What `save_regions` wrote, without the labels."""

    n_frames: int
    n_regions: int
    timeline: Timeline


def check_region_files(
    *,
    labels: StrPath | None = None,
    table: StrPath | None = None,
    overlay: StrPath | None = None,
    report: StrPath | None = None,
    inputs: Iterable[StrPath | None] = (),
    force: bool = False,
) -> None:
    """Refuse, before any work, a wrong extension or an output that `check_outputs` refuses."""
    files: list[StrPath] = []
    folders: list[StrPath] = []
    for kind, path in (("table", table), ("overlay", overlay), ("report", report)):
        if path is None:
            continue
        if Path(path).suffix.lower() not in _SUFFIXES[kind]:
            endings = " or ".join(_SUFFIXES[kind])
            raise ReelcutError(f"cannot save the {kind} as {path}; end it in {endings}")
        files.append(path)
    if labels is not None:
        (folders if is_folder(labels) else files).append(labels)
    check_outputs(files, folders=folders, inputs=inputs, force=force)


def save_regions(
    source: Source,
    *,
    labels: StrPath | None = None,
    table: StrPath | None = None,
    overlay: StrPath | None = None,
    report: StrPath | None = None,
    force: bool = False,
    record: Record | None = None,
    n_regions: int | None = None,
    method: Solver | PaperRegions | None = None,
    detail: float = 1.0,
    **reading: Unpack[ReadOptions],
) -> SavedRegions:
    """Segment as `segment_regions` does, but into files, so that any length fits in memory.

    `labels` is a .npy file, a .tif file or a folder for PNGs; `table` is a .csv or .tsv file;
    `overlay` is an .mp4 file; `report` is an .html file. All appear at the end, or none does.
    """
    opened = open_frames(source, **reading)
    check_region_files(
        labels=labels,
        table=table,
        overlay=overlay,
        report=report,
        inputs=[opened.path],
        force=force,
    )
    if labels is not None:
        check_room(labels, opened.expected_frames or 1, opened.size)
    longest = REPORT_SIDE if overlay is None else OVERLAY_SIDE
    tapped = None if overlay is None and report is None else Tapped(opened, longest)
    frames = stream_regions(tapped or opened, n_regions=n_regions, method=method, detail=detail)
    totals = None if table is None and report is None else RegionTable()
    drafts: list[Draft] = []
    films: list[tuple[StrPath, Callable[[LabelledFrame, Shown], None]]] = []

    with together(), one_core(), ExitStack() as stack:

        def draft(path: StrPath, *, folder: bool = False) -> Draft:
            writing = drafting(path, source=opened.path, force=force, record=record, folder=folder)
            drafts.append(stack.enter_context(writing))
            return drafts[-1]

        if labels is not None:
            volume = draft(labels, folder=is_folder(labels))
            add_labels = stack.enter_context(label_writer(volume, labels, opened.size, record))
        if overlay is not None:
            films.append(
                (overlay, stack.enter_context(overlay_writer(draft(overlay).path, opened)))
            )
        if report is not None and totals:
            from reelcut.export.regions.report import report_writer

            films.append(
                (report, stack.enter_context(report_writer(draft(report), opened, totals)))
            )
        rows = None if table is None else draft(table)

        found = 0
        for frame in frames:
            found = max(found, int(frame.labels.max()) + 1)
            if labels is not None:
                with explained(labels):
                    add_labels(frame.labels)
            if totals:
                totals.add(frame, found)
            if tapped:
                shown = tapped.waiting.popleft()
                for path, add in films:
                    with explained(path):
                        add(frame, shown)

        timeline = opened.timeline
        for written in drafts:
            written.damage = timeline.damage
        if rows and totals:
            write_table(rows.path, totals.columns(timeline), partial=timeline.partial)
    return SavedRegions(timeline.n_frames, found, timeline)
