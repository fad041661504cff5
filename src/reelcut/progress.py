"""Progress bars for long loops. The library is silent until the command line turns them on."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate

lazy from tqdm import tqdm

SHOWN: ContextVar[bool] = ContextVar("progress_shown", default=False)


def track[Item](
    items: Iterable[Item], label: str, total: int | None = None, unit: str = "frames"
) -> Iterable[Item]:
    """Pass `items` through, with a bar on stderr if bars are on."""
    if not SHOWN.get():
        return items
    return tqdm(items, desc=label, total=total, unit=f" {unit}", leave=False, delay=0.3)


class _Stages:
    """One bar over stages that each take a known share of the time."""

    def __init__(self, shares: Mapping[str, float]) -> None:
        self._starts = dict(zip(shares, accumulate(shares.values(), initial=0.0), strict=False))
        self._shares, self._share, self._end = shares, 0.0, 0.0
        form = "{l_bar}{bar}| [{elapsed}<{remaining}]"
        self.bar = tqdm(
            total=sum(shares.values()),
            bar_format=form,
            smoothing=0,
            miniters=0,
            leave=False,
            delay=0.3,
        )

    def begin(self, stage: str) -> None:
        self._share = self._shares[stage]
        self._end = self._starts[stage] + self._share
        self.bar.set_description(stage, refresh=False)
        self.bar.update(max(self._starts[stage] - self.bar.n, 0))

    def advance(self, part: float) -> None:
        self.bar.update(max(min(part * self._share, 0.999 * self._end - self.bar.n), 0))


_STAGES: ContextVar[_Stages | None] = ContextVar("progress_stages", default=None)


@contextmanager
def stages(shares: Mapping[str, float]) -> Iterator[None]:
    """Show the stage and the time left of a job, if bars are on. `shares` are in order."""
    shown = _Stages(shares) if SHOWN.get() else None
    usual = _STAGES.set(shown)
    try:
        yield
    finally:
        _STAGES.reset(usual)
        if shown:
            shown.bar.close()


def begin(stage: str) -> None:
    """Go on to this stage."""
    if shown := _STAGES.get():
        shown.begin(stage)


def advance(part: float) -> None:
    """Count this part of the stage as done."""
    if shown := _STAGES.get():
        shown.advance(part)
