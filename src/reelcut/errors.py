"""The errors that reelcut raises on purpose."""

import importlib
from numbers import Integral
from types import ModuleType


class ReelcutError(ValueError):
    """Bad input or options. The message says what is wrong, where, and what to do."""


class DamagedError(ReelcutError):
    """A source that can be read only in part."""


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ReelcutError(f"{name} must be a whole number of at least {least}, not {value!r}")


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ReelcutError(
            f"{purpose} needs {module}; install reelcut with its '{extra}' extra"
        ) from error
