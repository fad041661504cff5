"""Progress bars for long loops. The library is silent until the command line turns them on."""

from collections.abc import Iterable
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

SHOWN: ContextVar[bool] = ContextVar("progress_shown", default=False)


def track(
    items: Iterable[Item], label: str, total: int | None = None, unit: str = "frames"
) -> Iterable[Item]:
    """Pass `items` through, with a bar on stderr if bars are on."""
    if not SHOWN.get():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, unit=f" {unit}", leave=False, delay=0.3)
