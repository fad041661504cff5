"""`reelcut events`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reelcut.cli.batch import Batch, run
from reelcut.cli.messages import announce_compiling, complain
from reelcut.cli.shared_options import BATCH_HELP, paper_settings, shared_options
from reelcut.cli.task import Job, Output, Task
from reelcut.errors import ReelcutError
from reelcut.events.options import PaperEvents
from reelcut.export.records import Record

if TYPE_CHECKING:
    from reelcut.events.result import Events
    from reelcut.sources.opening import Source
    from reelcut.sources.selection import ReadOptions

_FOLDERS = ("key_frames", "split", "split_copy")


@click.command(epilog=BATCH_HELP)
@click.option("-n", "--n-events", type=int, help="Exactly this many events. [default: automatic]")
@click.option(
    "-o",
    "--output",
    multiple=True,
    metavar="FILE",
    help="Write .json, .csv, .tsv, .vtt, .ffmeta, .edl or .otio. May be repeated.",
)
@click.option("--min-frames", type=int, help="The shortest event, in frames.")
@click.option("--min-seconds", type=float, help="The shortest event, in seconds.")
@click.option("--key-frames", metavar="DIR", help="Write a picture of each event.")
@click.option("--split", metavar="DIR", help="Write a clip, or a folder of photos, for each event.")
@click.option("--copy", is_flag=True, help="Split without re-encoding; cuts move to key frames.")
@click.option(
    "--features", metavar="MODEL", help="Describe frames with a timm model or its folder."
)
@click.option(
    "--columns",
    type=lambda text: text.split(","),
    metavar="A,B",
    help="A table's features, by heading or position from 1.",
)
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
    reading: "ReadOptions",
    n_events: int | None,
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
        min_frames=min_frames,
        min_seconds=min_seconds,
        features=features,
        method=PaperEvents(**settings) if method else None,
    )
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
    min_frames: int | None
    min_seconds: float | None
    features: str | None
    method: PaperEvents | None

    def options(self, kind: str | None = None) -> Record:
        return super().options(kind) | ({"copy": True} if kind == "split_copy" else {})

    def run(self, task: Task) -> str:
        from reelcut.export.events.formats import check_events_file, events_table, save_events
        from reelcut.export.events.key_frames import save_key_frames
        from reelcut.export.events.split import split_events
        from reelcut.export.files import check_outputs, together

        files = [path for kind, path in task.outputs if kind not in _FOLDERS]
        folders = [path for kind, path in task.outputs if kind in _FOLDERS]
        for path in files:
            check_events_file(path)
        check_outputs(files, folders=folders, inputs=[task.source], force=task.force)
        is_saved = task.source.lower().endswith(".json")
        found, source = (self._load(task), None) if is_saved else self._segment(task)
        notes = []
        with together([task.source]):
            for kind, path in task.outputs:
                how: dict[str, Any] = {"force": task.force, "record": task.record(kind)}
                if kind == "file":
                    save_events(found, path, source=source, **how)
                elif kind == "key_frames":
                    save_key_frames(found, path, source=source, **how)
                else:
                    notes = split_events(found, path, copy=kind == "split_copy", **how)
        for note in notes:
            complain(f"{task.source}: {note}")
        return events_table(found)

    def _segment(self, task: Task) -> tuple["Events", "Source"]:
        from reelcut.export.events.formats import check_events_file
        from reelcut.export.events.key_frames import check_key_frames
        from reelcut.export.events.split import check_split
        from reelcut.sources.opening import open_source

        source = open_source(task.source, **self.reading)
        for kind, path in task.outputs:
            if kind == "file":
                check_events_file(path, source)
            else:
                (check_key_frames if kind == "key_frames" else check_split)(source)
        announce_compiling()
        from reelcut.events.segment import segment_events

        found = segment_events(
            source,
            n_events=self.n_events,
            method=self.method,
            detail=self.detail,
            min_frames=self.min_frames,
            min_seconds=self.min_seconds,
            features=self.features,
        )
        return found, source

    def _load(self, task: Task) -> "Events":
        from reelcut.export.events.formats import load_events

        for name, value in self.options().items():
            if not (value is False or (name, value) == ("detail", 1)):
                raise ReelcutError(
                    f"{task.source} is a saved result, so --{name.replace('_', '-')} cannot change "
                    "it; run on its source instead"
                )
        return load_events(task.source)
