"""`reelcut regions`."""

from dataclasses import dataclass
from typing import Literal

import click

from reelcut.cli.batch import Batch, run
from reelcut.cli.messages import announce_compiling
from reelcut.cli.shared_options import BATCH_HELP, paper_settings, shared_options
from reelcut.cli.task import Job, Output, Task
from reelcut.regions.options import SOLVERS, PaperRegions, Solver
from reelcut.text import counted
lazy from reelcut.export.text import partial_note
lazy from reelcut.pipelines import save_regions
lazy from reelcut.sources.selection import ReadOptions


@dataclass(frozen=True, kw_only=True)
class RegionsJob(Job):
    level: Literal["objects"] | None
    n_regions: int | None
    method: PaperRegions | None

    def run(self, task: Task) -> str:
        announce_compiling()
        paths = dict(task.outputs)
        saved = save_regions(
            task.source,
            labels=paths.get("labels"),
            table=paths.get("table"),
            tracks=paths.get("tracks"),
            overlay=paths.get("overlay"),
            report=paths.get("report"),
            force=task.force,
            record=task.record(),
            level=self.level,
            n_regions=self.n_regions,
            method=self.method,
            detail=self.detail,
            **self.reading,
        )
        found = counted(saved.n_regions - bool(self.level), "object" if self.level else "region")
        summary = f"{found} in {counted(saved.n_frames, 'frame')}"
        hint = (
            "" if paths else "Nothing was saved; see -o, --overlay, --table, --tracks and --report."
        )
        return "\n".join(filter(None, (summary, partial_note(saved.timeline), hint)))


@click.command(epilog=BATCH_HELP)
@click.option(
    "--level", type=click.Choice(["objects"]), help="Find the moving objects; 0 is the background."
)
@click.option("-n", "--n-regions", type=int, help="This many at a time. [default: automatic]")
@click.option(
    "-o",
    "--output",
    "labels",
    metavar="PATH",
    help="Write labels: .npy, .tif, COCO .json, or DIR/ for PNGs.",
)
@click.option("--overlay", metavar="FILE", help="Write an .mp4 that shows the regions.")
@click.option("--table", metavar="FILE", help="Write a .csv or .tsv with a row for each region.")
@click.option(
    "--tracks",
    metavar="FILE",
    help="Write a row for each id and frame: .csv, .tsv or MOTChallenge .txt.",
)
@shared_options
@click.option("--method", type=click.Choice(SOLVERS), help="The published method, or a baseline.")
@click.option("--radius", type=int, help="Paper: link pixels up to this far apart.")
@click.option("--sampled", type=float, help="Paper: the share of columns sampled.")
@click.option("--rank", type=int, help="Paper: how many eigenvectors.")
@click.option("--clusters", "n_clusters", type=int, help="Paper: how many k-means clusters.")
@click.option("--merge-threshold", type=float, help="Paper: merge histograms closer than this.")
def regions(
    batch: Batch,
    reading: ReadOptions,
    level: Literal["objects"] | None,
    n_regions: int | None,
    detail: float,
    method: Solver | None,
    labels: str | None,
    overlay: str | None,
    table: str | None,
    tracks: str | None,
    report: str | None,
    **paper: float | None,
) -> int:
    """Give every pixel of a video a region that lasts through time, or find the moving objects."""
    settings = paper_settings(method, paper)
    job = RegionsJob(
        reading=reading,
        detail=detail,
        level=level,
        n_regions=n_regions,
        method=method and PaperRegions(solver=method, **settings),
    )
    if batch.out_dir and labels is None:
        labels = "tif"
    named = {
        "labels": labels,
        "overlay": overlay,
        "table": table,
        "tracks": tracks,
        "report": report,
    }
    return run(job, [Output(kind, name) for kind, name in named.items() if name is not None], batch)
