"""`reelcut demo`."""

from pathlib import Path

import click

from reelcut.cli.messages import announce_compiling
lazy from reelcut.cli.demo_clip import CREDITS, write_clip
lazy from reelcut.events.segment import segment_events
lazy from reelcut.export.events.formats import save_events
lazy from reelcut.export.events.tables import events_table
lazy from reelcut.export.files import check_outputs, drafting, together
lazy from reelcut.pipelines import save_regions

_FILES = {
    "clip.mp4": "the clip: four shots with moving objects",
    "events.html": "its events, with key frames and a slider for the count",
    "events.json": "the same for a program",
    "regions.html": "its regions, with their table",
    "regions.mp4": "the regions drawn over the clip",
    "labels.tif": "a region for every pixel",
    "CREDITS.txt": "who took the two photos",
}


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default="reelcut-demo")
@click.option("--force", is_flag=True, help="Replace the files of an earlier demo.")
def demo(folder: Path, force: bool) -> None:
    """Render a short clip, run both jobs on it, and leave the results in FOLDER."""
    check_outputs([folder / name for name in _FILES], force=force)
    announce_compiling()
    clip = folder / "clip.mp4"
    with together():
        with drafting(clip, source=None, force=force) as draft:
            write_clip(draft.path)
        with drafting(folder / "CREDITS.txt", source=None, force=force) as draft:
            draft.path.write_text(CREDITS, encoding="utf-8")
    with together():
        events = segment_events(clip)
        for name in ("events.json", "events.html"):
            save_events(events, folder / name, force=force)
        saved = save_regions(
            clip,
            labels=folder / "labels.tif",
            overlay=folder / "regions.mp4",
            report=folder / "regions.html",
            force=force,
        )
    click.echo(f"{events_table(events)}\n{saved.n_regions} regions\n")
    for name, meaning in _FILES.items():
        click.echo(f"{folder}/{name:<13} {meaning}")
