"""The errors that reelcut raises on purpose."""

import importlib
from types import ModuleType


class ReelcutError(ValueError):
    """Bad input or options. The message says what is wrong, where, and what to do."""


class DamagedError(ReelcutError):
    """A source that can be read only in part."""


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ReelcutError(
            f"{purpose} needs {module}; install reelcut with its '{extra}' extra"
        ) from error
