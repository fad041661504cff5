"""How every kernel is compiled and cached."""

import contextlib
import functools
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Enough for sums to vectorise. NaN and infinity keep their meaning.
_REORDER_FLAGS = {"reassoc", "contract", "arcp", "nsz"}
_ROOT = Path(__file__).parent


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache whose faults cost only a compilation. A crash or a full disk leaves empty files."""

    def load_overload(self, signature: object, context: object) -> object:
        # Numba's own would first import its whole compiler and SciPy, which is half of a short
        # run. Machine code needs only the runtime, and compiling imports the rest for itself.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except EOFError, OSError, pickle.UnpicklingError:
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, result: object) -> None:
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            super().save_overload(signature, result)


def kernel[Function: Callable[..., Any]](
    *, fastmath: bool = False, inline: bool = False
) -> Callable[[Function], Function]:
    """Compile a function on its first call, and keep the machine code on disk.

    `fastmath` lets the compiler reorder arithmetic. `inline` pastes a small kernel into its
    callers, so that their loops still vectorise. A kernel may call kernels of its own folder
    and of the folders above it.
    """

    def decorate(function: Function) -> Function:
        # Numba's cache watches the caller's file alone, and ignores the bounds-check setting.
        # Both go into the name, so that a changed callee is never run stale.
        digest = _digest(Path(function.__code__.co_filename).parent)
        function.__qualname__ += f"_{digest}{'_checked' if numba.config.BOUNDSCHECK else ''}"
        compiled = numba.njit(
            function,
            fastmath=_REORDER_FLAGS if fastmath else False,
            inline="always" if inline else "never",
            error_model="numpy",
            nogil=True,
            no_cfunc_wrapper=True,
        )
        if not numba.config.DISABLE_JIT:
            with contextlib.suppress(RuntimeError):  # Nowhere to write: compile in each process.
                compiled._cache = _ForgivingCache(function)
        return cast("Function", compiled)

    return decorate


@functools.cache
def _digest(folder: Path) -> str:
    folders = [place for place in (folder, *folder.parents) if place.is_relative_to(_ROOT)]
    files = sorted({file for place in (folder, *folders) for file in place.glob("*.py")})
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
