"""`reelcut events`."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import Path

import click

from reelcut.cli.batch import Batch, run
from reelcut.cli.messages import announce_compiling, complain
from reelcut.cli.shared_options import BATCH_HELP, paper_settings, shared_options
from reelcut.cli.task import Job, Output, Task
from reelcut.errors import ReelcutError
from reelcut.events.options import EventLevel, PaperEvents
from reelcut.export.records import Record
lazy from reelcut.events.corrections import corrected, listed_events
lazy from reelcut.events.result import Events
lazy from reelcut.events.segment import segment_events
lazy from reelcut.export.events.cut_files import read_cut_list
lazy from reelcut.export.events.cut_rows import Row, placed
lazy from reelcut.export.events.formats import check_events_file, save_events
lazy from reelcut.export.events.json_file import load_events
lazy from reelcut.export.events.key_frames import check_key_frames, save_key_frames
lazy from reelcut.export.events.split import check_split, split_events
lazy from reelcut.export.events.tables import events_table
lazy from reelcut.export.files import check_outputs, together
lazy from reelcut.media.glimpses import Skim
lazy from reelcut.sources.features import FeatureSource
lazy from reelcut.sources.frames import FrameSource
lazy from reelcut.sources.opening import open_source
lazy from reelcut.sources.selection import ReadOptions

_FOLDERS = ("key_frames", "split", "split_copy")


@click.command(epilog=BATCH_HELP)
@click.option("-n", "--n-events", type=int, help="Exactly this many events. [default: automatic]")
@click.option(
    "--level",
    type=click.Choice(["shots", "scenes"]),
    help="Find the changes of shot and nothing else, or group the shots by content. "
    "[default: the shots, and what happens within long ones]",
)
@click.option(
    "-o",
    "--output",
    multiple=True,
    metavar="FILE",
    help="Write a table (.json, .csv, .tsv), chapters (.vtt, .ffmeta, .txt for YouTube) or an edit "
    "(.edl, .otio, .xml for Premiere, .fcpxml). May be repeated.",
)
@click.option(
    "--cuts",
    type=click.Path(exists=True, dir_okay=False),
    help="Take the boundaries, and any titles, from this table or list instead of segmenting.",
)
@click.option("--min-frames", type=int, help="The shortest event, in frames.")
@click.option("--min-seconds", type=float, help="The shortest event, in seconds.")
@click.option("--key-frames", metavar="DIR", help="Write a picture of each event.")
@click.option("--split", metavar="DIR", help="Write a clip, or a folder of photos, for each event.")
@click.option("--copy", is_flag=True, help="Split without re-encoding; clips may start early.")
@click.option(
    "--features", metavar="MODEL", help="Describe frames with a timm model or its folder."
)
@click.option(
    "--columns",
    type=lambda text: text.split(","),
    metavar="A,B",
    help="A table's features, by heading or position from 1.",
)
@click.option("--encoding", help="Of a table or a cut list, such as shift_jis. [default: detected]")
@shared_options
@click.option("--method", type=click.Choice(["paper"]), help="Run the published method.")
@click.option("--half-patch", type=int, help="Paper: neighbours on each side (M).")
@click.option("--components", "n_components", type=int, help="Paper: components of the features.")
@click.option(
    "--nonlocal-components",
    "n_nonlocal_components",
    type=int,
    help="Paper: components of the similarity rows.",
)
@click.option("--window", type=int, help="Paper: compare frames within this window only (N).")
@click.option("--local", is_flag=True, default=None, help="Paper: run its local baseline.")
def events(
    batch: Batch,
    reading: ReadOptions,
    n_events: int | None,
    level: EventLevel | None,
    cuts: str | None,
    detail: float,
    min_frames: int | None,
    min_seconds: float | None,
    features: str | None,
    method: str | None,
    output: tuple[str, ...],
    report: str | None,
    key_frames: str | None,
    split: str | None,
    copy: bool,
    **paper: int | None,
) -> int:
    """Cut a video, photo folder or feature table into events.

    INPUT may also be a saved .json result, to write it in another format.
    """
    if copy and split is None:
        raise click.UsageError("--copy goes with --split")
    if report is not None and not report.lower().endswith("html"):
        raise click.UsageError("--report writes an .html file")
    settings = paper_settings(method, paper)
    if features and Path(features).is_dir():
        features = str(Path(features).absolute())
    job = EventsJob(
        reading=reading,
        detail=detail,
        n_events=n_events,
        level=level,
        cuts=str(Path(cuts).absolute()) if cuts and batch.out_dir else cuts,
        min_frames=min_frames,
        min_seconds=min_seconds,
        features=features,
        method=PaperEvents(**settings) if method else None,
    )
    if cuts and (option := job.first_option(ignoring={"cuts", *reading})):
        raise click.UsageError(f"--cuts gives the boundaries, so {option} has nothing to change")
    files = output or (("json",) if batch.out_dir else ())
    named = [
        *(("file", name) for name in (*files, report)),
        ("key_frames", key_frames),
        ("split_copy" if copy else "split", split),
    ]
    return run(job, [Output(kind, name) for kind, name in named if name is not None], batch)


@dataclass(frozen=True, kw_only=True)
class EventsJob(Job):
    n_events: int | None
    level: EventLevel | None
    cuts: str | None
    min_frames: int | None
    min_seconds: float | None
    features: str | None
    method: PaperEvents | None

    def options(self, kind: str | None = None) -> Record:
        options = super().options(kind)
        if self.cuts:
            options["cuts"] = hashlib.sha256(Path(self.cuts).read_bytes()).hexdigest()
        return options | ({"copy": True} if kind == "split_copy" else {})

    def first_option(self, ignoring: set[str]) -> str | None:
        """An option that is not at its default, as the user types it."""
        for name, value in super().options().items():
            if not (name in ignoring or value is False or (name, value) == ("detail", 1)):
                return f"--{name.replace('_', '-')}"
        return None

    def run(self, task: Task) -> str:
        files = [path for kind, path in task.outputs if kind not in _FOLDERS]
        folders = [path for kind, path in task.outputs if kind in _FOLDERS]
        inputs = [task.source, *filter(None, [self.cuts])]
        for path in files:
            check_events_file(path)
        check_outputs(files, folders=folders, inputs=inputs, force=task.force)
        if task.source.lower().endswith(".json"):
            source, found = None, self._load(task)
        else:
            source = self._open(task)
            found = self._segment(source) if self.cuts is None else self._read_through(source)
        notes, force = [], task.force
        with together(inputs):
            for kind, path in task.outputs:
                record = task.record(kind)
                if kind == "file":
                    save_events(found, path, source=source, force=force, record=record)
                elif kind == "key_frames":
                    save_key_frames(found, path, source=source, force=force, record=record)
                else:
                    copy = kind == "split_copy"
                    notes = split_events(found, path, copy=copy, force=force, record=record)
        for note in notes:
            complain(f"{task.source}: {note}")
        return events_table(found)

    def _open(self, task: Task) -> FrameSource | FeatureSource:
        """Open the input, and refuse the outputs that it cannot give."""
        source = open_source(task.source, **self.reading)
        for kind, path in task.outputs:
            if kind == "file":
                check_events_file(path, source)
            else:
                (check_key_frames if kind == "key_frames" else check_split)(source)
        return source

    def _segment(self, source: FrameSource | FeatureSource) -> Events:
        announce_compiling()
        return segment_events(
            source,
            n_events=self.n_events,
            level=self.level,
            method=self.method,
            detail=self.detail,
            min_frames=self.min_frames,
            min_seconds=self.min_seconds,
            features=self.features,
        )

    def _read_through(self, source: FrameSource | FeatureSource) -> Events:
        """The cut list's events. The source is read only for its frames' number and times."""
        rows = self._cut_list()  # First, as it may be refused.
        blind = Skim(look=lambda _: None, is_calm=lambda *_: True, longest=math.inf)
        for _ in source.glimpses(blind) if isinstance(source, FrameSource) else ():
            pass
        return listed_events(placed(rows, source.timeline), source.timeline)

    def _load(self, task: Task) -> Events:
        if option := self.first_option(ignoring={"cuts", "encoding"}):
            raise ReelcutError(
                f"{task.source} is a saved result, so {option} cannot change it; "
                "run on its source instead"
            )
        saved = load_events(task.source)
        return corrected(saved, placed(self._cut_list(), saved.timeline)) if self.cuts else saved

    def _cut_list(self) -> list[Row]:
        assert self.cuts is not None
        return read_cut_list(Path(self.cuts), self.reading.get("encoding"))
