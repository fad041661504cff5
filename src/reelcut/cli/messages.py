"""What the command says on stderr."""

import functools

import click

from reelcut.errors import ReelcutError

EXPECTED = (ReelcutError, OSError, MemoryError)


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
    from reelcut.text import one_line

    click.echo(f"reelcut: {one_line(message)}", err=True)


@functools.cache
def announce_compiling() -> None:
    """Have this process say so, once, if Numba starts to compile."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, _: object) -> None:
            if not self.given:
                self.given = True
                complain("compiling for this machine; later runs start at once")

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Notice())
