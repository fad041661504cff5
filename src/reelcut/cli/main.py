"""The `reelcut` command. Nothing heavy is imported until a subcommand runs."""

import atexit
import gc
import json
import math
import os
import signal
import sys
from pathlib import Path

import click

from reelcut import __version__, progress
from reelcut.cli.demo import demo
from reelcut.cli.events import events
from reelcut.cli.interrupts import Interrupts
from reelcut.cli.messages import EXPECTED, complain, explain
from reelcut.cli.regions import regions
lazy from reelcut.metrics.files import score_files

# Libraries read these as they load, and would otherwise start a thread for every core.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@click.group(
    commands=[demo, events, regions], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="reelcut")
def reelcut() -> None:
    """Segment video into events and regions, without training, on one CPU core."""


@reelcut.command()
@click.argument("result", type=click.Path(path_type=Path))
@click.argument("truth", type=click.Path(path_type=Path))
@click.option(
    "--tolerance", default=5.0, show_default=True, help="Frames by which a boundary may be off."
)
@click.option("--encoding", metavar="NAME", help="The text files' encoding. [default: detected]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def score(result: Path, truth: Path, tolerance: float, encoding: str | None, as_json: bool) -> None:
    """Score events or regions against the truth.

    Boundaries are a result of `reelcut events` or a text file of frame numbers. Labels are a .npy
    file, a TIFF stack, or a folder of PNGs named by frame number.
    """
    scores = score_files(result, truth, tolerance=tolerance, encoding=encoding)
    if as_json:
        click.echo(json.dumps({name: None if math.isnan(x) else x for name, x in scores.items()}))
    else:
        for name, value in scores.items():
            click.echo(f"{name:<24} {value if isinstance(value, int) else format(value, '.4f')}")


def main() -> None:
    """Run the command, and turn every foreseen failure into one line and an exit status."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    # Searching Numba's many objects for garbage, mostly at exit, is a quarter of a short run.
    gc.set_threshold(5000, 10, 100)
    atexit.register(gc.freeze)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # Or the next file to be opened would take its number.
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
    progress.SHOWN.set(sys.stderr.isatty())
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        with Interrupts():
            status = reelcut(prog_name="reelcut", standalone_mode=False)
        sys.exit(status)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort as error:  # With no signal, click gives this name to an EOFError.
        complain(explain(error.__cause__ or error))
        sys.exit(1)
    except KeyboardInterrupt:
        complain("interrupted")
        sys.exit(128 + signal.SIGINT)
    except EXPECTED as error:
        complain(explain(error))
        sys.exit(1)
