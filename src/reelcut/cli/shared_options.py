"""The options that `events` and `regions` have in common."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

import click

from reelcut.cli.batch import Batch
from reelcut.text import parse_time
lazy from reelcut.sources.selection import ReadOptions

BATCH_HELP = """With --out-dir, each output's name follows its input's: `-o csv` writes
DIR/clip.mp4.csv, and a rerun skips what is done."""


def _rate(text: str) -> float:
    top, _, bottom = text.partition("/")
    if float(bottom or 1) == 0:
        raise ValueError(f"{text!r} is not a rate; write 25, 29.97 or 30000/1001")
    return float(top) / float(bottom or 1)


def _box(text: str) -> tuple[int, ...]:
    sides = re.split(r"[\s,]+", text.strip("() "))
    if len(sides) != 4 or not all(map(str.isdecimal, sides)):
        raise ValueError(f"{text!r} is not a box; write left,top,right,bottom, as 0,0,1280,640")
    return tuple(map(int, sides))


_OPTIONS = [
    click.argument("inputs", nargs=-1, required=True, metavar="INPUT..."),
    click.option(
        "--detail", default=1.0, help="Above 1 for a finer automatic result, below for a coarser."
    ),
    click.option("--report", metavar="FILE", help="Write a self-contained .html page."),
    click.option(
        "--start", type=parse_time, metavar="TIME", help="Read from this time: 90 or 1:30."
    ),
    click.option("--end", type=parse_time, metavar="TIME", help="Read up to this time."),
    click.option("--fps", type=_rate, metavar="RATE", help="Give times to a source that has none."),
    click.option(
        "--crop", type=_box, metavar="L,T,R,B", help="Read this part of the picture, in pixels."
    ),
    click.option("--partial", is_flag=True, help="Segment a source that ends early."),
    click.option(
        "--threads", type=click.IntRange(1), default=1, help="Cores for each input; same result."
    ),
    click.option("--force", is_flag=True, help="Replace outputs that exist."),
    click.option("--out-dir", metavar="DIR", help="Write the outputs of every input here."),
    click.option("-j", "--jobs", type=click.IntRange(1), default=1, help="Inputs at a time."),
    click.option("--scheduler", metavar="ADDRESS", help="Run the inputs on this Dask cluster."),
]


def shared_options(command: Callable[..., int]) -> Callable[..., int]:
    """Add the common options to a command.

    It gets `detail` and `report` as they are, `batch` as a `Batch`, and `reading` as `ReadOptions`.
    Those take in any reading option that the command declares itself.
    """

    @functools.wraps(command)
    def gathered(**given: Any) -> int:
        batch = Batch(*map(given.pop, Batch._fields))
        reading = {name: given.pop(name) for name in ReadOptions.__annotations__ if name in given}
        return command(batch=batch, reading=reading, **given)

    decorated: Callable[..., int] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def paper_settings(method: str | None, given: Mapping[str, object]) -> dict[str, Any]:
    """Those of the published method's own options that were set."""
    settings = {name: value for name, value in given.items() if value is not None}
    if settings and method is None:
        option = next(iter(settings)).removeprefix("n_").replace("_", "-")
        raise click.UsageError(f"--{option} belongs to the published method; add --method paper")
    return settings
