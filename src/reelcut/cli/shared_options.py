"""The options that `events` and `regions` have in common."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

BATCH_HELP = """With --out-dir, each output's name follows its input's: `-o csv` writes
DIR/clip.mp4.csv, and a rerun skips what is done."""


def _seconds(text: str) -> float:
    if not re.fullmatch(r"(\d+:){0,2}(\d+\.?\d*|\.\d+)s?", text):
        raise ValueError(f"{text!r} is not a time; write 90, 1:30 or 0:01:30.5")
    parts = reversed(text.removesuffix("s").split(":"))
    return sum(float(part) * 60.0**place for place, part in enumerate(parts))


def _rate(text: str) -> float:
    top, _, bottom = text.partition("/")
    if float(bottom or 1) == 0:
        raise ValueError(f"{text!r} is not a rate; write 25, 29.97 or 30000/1001")
    return float(top) / float(bottom or 1)


_OPTIONS = [
    click.argument("inputs", nargs=-1, required=True, metavar="INPUT..."),
    click.option(
        "--detail", default=1.0, help="Above 1 for a finer automatic result, below for a coarser."
    ),
    click.option("--report", metavar="FILE", help="Write a self-contained .html page."),
    click.option("--start", type=_seconds, metavar="TIME", help="Read from this time: 90 or 1:30."),
    click.option("--end", type=_seconds, metavar="TIME", help="Read up to this time."),
    click.option("--fps", type=_rate, metavar="RATE", help="Give times to a source that has none."),
    click.option("--partial", is_flag=True, help="Segment what is readable of a damaged source."),
    click.option("--force", is_flag=True, help="Replace outputs that exist."),
    click.option("--out-dir", metavar="DIR", help="Write the outputs of every input here."),
    click.option(
        "-j", "--jobs", type=click.IntRange(1), default=1, help="Inputs at a time, one core each."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run the inputs on this Dask cluster."),
]


def shared_options(command: Command) -> Command:
    """Add the inputs and the common options to a command."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def paper_settings(given: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Take the published method's own options out of `given`, leaving out those not set."""
    settings = {name: value for name in names if (value := given.pop(name)) is not None}
    if settings and given["method"] is None:
        option = next(iter(settings)).removeprefix("n_").replace("_", "-")
        raise click.UsageError(f"--{option} belongs to the published method; add --method paper")
    return settings
