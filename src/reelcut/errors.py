"""The errors that reelcut raises on purpose."""

import importlib
import math
from numbers import Integral, Real
from types import ModuleType


class ReelcutError(ValueError):
    """Bad input or options. The message says what is wrong, where, and what to do."""


class DamagedError(ReelcutError):
    """A source that can be read only in part."""


class DamageWarning(UserWarning):
    """A video was read to its end, but stretches of it are damaged."""


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ReelcutError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_detail(detail: object, count_name: str, count: object) -> None:
    """Refuse a bad `detail`, a bad count, or both options at once."""
    if count is not None:
        check_count(count_name, count)
    if isinstance(detail, bool) or not isinstance(detail, Real) or not 0 < float(detail) < math.inf:
        raise ReelcutError(f"detail must be a number above 0, such as 0.5 or 2, not {detail!r}")
    if count is not None and detail != 1:
        raise ReelcutError(f"detail moves the automatic count; give it or {count_name}, not both")


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ReelcutError(
            f"{purpose} needs {module}; install reelcut with its '{extra}' extra"
        ) from error
