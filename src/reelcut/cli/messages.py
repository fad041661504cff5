"""What the command says on stderr."""

import functools
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
lazy from numba.core import event

from reelcut.errors import ReelcutError
from reelcut.text import one_line

EXPECTED = (ReelcutError, OSError, MemoryError)
_CACHED = "compiling for this machine; later runs start at once"
_UNCACHED = "compiling, as every run must until NUMBA_CACHE_DIR names a writable folder"


def explain(error: BaseException) -> str:
    """An error as one line."""
    if isinstance(error, ReelcutError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory; select a part with --start and --end"
    if isinstance(error, OSError):
        return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    return f"{type(error).__name__}: {error}"


def complain(message: str) -> None:
    """Print a message, which may quote a file's name, as plain text."""
    with suppress(OSError):  # Nobody is listening, which must not stop the work.
        click.echo(f"reelcut: {one_line(message)}", err=True)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print each warning as one line, without its place in the code."""
    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = lambda message, *_, **__: complain(str(message))
        yield


@functools.cache
def announce_compiling() -> None:
    """Have this process say so, once, if Numba starts to compile."""

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, start: event.Event) -> None:
            if not self.given:
                self.given = True
                complain(_CACHED if start.data["dispatcher"].stats.cache_path else _UNCACHED)

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Notice())
