"""`reelcut regions`."""

from typing import Any

import click

from reelcut.cli.batch import run
from reelcut.cli.messages import announce_compiling
from reelcut.cli.shared_options import BATCH_HELP, paper_settings, shared_options
from reelcut.cli.task import Output, Task
from reelcut.regions.options import SOLVERS, PaperRegions

_PAPER = ("radius", "sampled", "rank", "n_clusters", "merge_threshold")


@click.command(epilog=BATCH_HELP)
@click.option("-n", "--n-regions", type=int, help="This many at a time. [default: automatic]")
@click.option(
    "-o", "--output", "labels", metavar="PATH", help="Write labels: .npy, .tif, or DIR/ for PNGs."
)
@click.option("--overlay", metavar="FILE", help="Write an .mp4 that shows the regions.")
@click.option("--table", metavar="FILE", help="Write a .csv or .tsv with a row for each region.")
@shared_options
@click.option("--method", type=click.Choice(SOLVERS), help="The published method, or a baseline.")
@click.option("--radius", type=int, help="Paper: link pixels up to this far apart.")
@click.option("--sampled", type=float, help="Paper: the share of columns sampled.")
@click.option("--rank", type=int, help="Paper: how many eigenvectors.")
@click.option("--clusters", "n_clusters", type=int, help="Paper: how many k-means clusters.")
@click.option("--merge-threshold", type=float, help="Paper: merge histograms closer than this.")
def regions(**given: Any) -> int:
    """Give every pixel of a video a region that lasts through time."""
    settings = paper_settings(given, _PAPER)
    given["method"] = given["method"] and PaperRegions(solver=given["method"], **settings)
    if given["out_dir"] and given["labels"] is None:
        given["labels"] = "tif"
    named = {kind: given.pop(kind) for kind in ("labels", "overlay", "table", "report")}
    outputs = [Output(kind, name) for kind, name in named.items() if name is not None]
    return run(_work, outputs, **given)


def _work(task: Task) -> str:
    announce_compiling()
    from reelcut.export.text import partial_note
    from reelcut.pipelines import save_regions
    from reelcut.text import counted

    paths: dict[str, Any] = dict(task.outputs)
    saved = save_regions(
        task.source, **paths, force=task.force, record=task.record(), **task.options
    )
    summary = f"{counted(saved.n_regions, 'region')} in {counted(saved.n_frames, 'frame')}"
    hint = "" if paths else "Nothing was saved; see -o, --overlay, --table and --report."
    return "\n".join(filter(None, (summary, partial_note(saved.timeline), hint)))
