"""Put cuts and transitions together, as one change for each change of shot."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from reelcut.arrays import Mask
from reelcut.shots.pictures import is_blank
from reelcut.shots.settings import _Settings
from reelcut.shots.steps import Steps
from reelcut.shots.transitions import Transition

Kind = Literal["cut", "dissolve", "fade", "wipe"]


class Change(NamedTuple):
    """A shot change at `frame`. The frames from `start` to before `stop` are in neither shot."""

    start: int
    frame: int
    stop: int
    kind: Kind
    strength: float
    """Positive, and 1 or more between unrelated shots."""


class Changes:
    """Iterate for the changes in order. Their positions count pictures, not frames."""

    def __init__(
        self, steps: Steps, cuts: Mask, transitions: list[Transition], settings: _Settings
    ) -> None:
        self._steps, self._cuts, self._settings = steps, cuts, settings
        self._transitions = sorted(transitions, reverse=True)
        self._seconds = np.diff(steps.times, append=steps.times[-1] + settings.interval)

    def __iter__(self) -> Iterator[Change]:
        changes: list[Change] = []
        for part in sorted([*self._hard_parts(), *self._gradual_parts()]):
            while changes and self._belong_together(changes[-1], part):
                part = self._joined(changes.pop(), part)
            changes.append(part)
        outer = [change for change in changes[:1] + changes[-1:] if self._opens_or_closes(change)]
        return (change for change in changes if change not in outer)

    def _hard_parts(self) -> Iterator[Change]:
        """Structure lasts until a fade's last step, which therefore looks like a cut.

        That is proof of a quick fade. A slow one needs a window: a pan to a plain wall ends alike.
        """
        textures, settings = self._steps.textures, self._settings
        for index in np.flatnonzero(self._cuts).tolist():
            cut = Change(index, index, index, "cut", float(self._steps.mismatches[index]))
            fade, sides = self._along_ramp(cut), textures[index - 1 : index + 1]
            top = max(textures[fade.start - 1], textures[fade.stop])
            if not is_blank(sides.min(), top, settings) or sides.max() > settings.abrupt * top:
                yield cut
            elif self._seconds[fade.start : fade.stop].sum() < settings.slide:
                yield fade

    def _gradual_parts(self) -> Iterator[Change]:
        """The best of each set of overlapping transitions, unless a clear cut explains it."""
        taken = np.zeros(len(self._cuts), bool)
        for _, start, middle, stop, kind, strength, window in self._transitions:
            if taken[start:stop].any() or self._holds_a_clear_cut(*window):
                continue
            taken[start:stop] = True
            part = Change(start, middle, stop, kind, strength)
            if kind == "fade":
                yield self._along_ramp(part)
            else:
                yield part._replace(kind="cut") if self._is_one_frame(start, stop) else part

    def _holds_a_clear_cut(self, first: int, last: int) -> bool:
        """A cut to or from a blank picture may be part of a fade, and does not count."""
        span, textures = slice(first + 1, last + 1), self._steps.textures[first : last + 1]
        lit = ~is_blank(textures, textures.max(), self._settings)
        clear = self._cuts[span] & (self._steps.mismatches[span] > self._settings.clear)
        return bool((clear & lit[:-1] & lit[1:]).any())

    def _along_ramp(self, part: Change) -> Change:
        """The part as half a fade, widened for as long as the texture keeps rising, or falling."""
        textures, start, stop = self._steps.textures, part.start, part.stop
        rising = textures[stop] > textures[start - 1]

        def goes_on(index: int) -> bool:
            low, high = textures[index - 1 : index + 1][:: 1 if rising else -1]
            return bool(high > (1 + self._settings.ramp) * low and not self._cuts[index])

        while start > 1 and goes_on(start - 1):
            start -= 1
        while stop + 1 < len(textures) and goes_on(stop + 1):
            stop += 1
        return Change(start, part.frame, stop, "fade", part.strength)

    def _belong_together(self, first: Change, second: Change) -> bool:
        settings, textures = self._settings, self._steps.textures
        seconds = self._seconds[first.stop : second.start].sum()
        if first.kind == second.kind == "cut":
            blank = self._lit(first.stop, second.start, 0.0) == 0 and seconds < settings.brief
            return bool(blank) or self._is_one_frame(first.stop, second.start)
        beside = min(textures[first.start - 1], textures[second.stop])
        lit = self._lit(first.stop, second.start, beside)
        # The ends of a transition are uncertain, and a clear cut is not.
        exact = self._is_clear(first) or self._is_clear(second)
        slack = 2 * settings.interval if exact else settings.brief / 2
        return bool(lit < slack and seconds < settings.hold)

    def _opens_or_closes(self, change: Change) -> bool:
        """Whether it fades in from the blank start of the source, or out to its blank end."""
        textures = self._steps.textures
        before, after = textures[change.start - 1], textures[change.stop]
        start, stop = (0, change.start) if before < after else (change.stop, len(textures))
        beside, edge = max(before, after), textures[0 if before < after else -1]
        if change.kind != "fade" or not is_blank(edge, beside, self._settings):
            return False
        return self._lit(start, stop, beside) < self._settings.brief

    def _lit(self, start: int, stop: int, beside: float) -> float:
        """The seconds for which some pictures are not blank beside one with this texture."""
        lit = ~is_blank(self._steps.textures[start:stop], beside, self._settings)
        return float(self._seconds[start:stop] @ lit)

    def _is_one_frame(self, start: int, stop: int) -> bool:
        """Whether the pictures are only the mixed frame of a cut that fell between two fields."""
        seconds, frames = self._seconds[start:stop].sum(), self._steps.frames
        one = frames[stop] - frames[start] == 1 and seconds < self._settings.brief / 2
        return bool(one or seconds < 2 * self._settings.interval)

    def _is_clear(self, part: Change) -> bool:
        return part.kind == "cut" and part.strength > self._settings.clear

    def _joined(self, first: Change, second: Change) -> Change:
        """The boundary goes to a clear cut, which is exact, or else to the first transition."""
        lead = max(first, second, key=lambda part: (self._is_clear(part), part.kind != "cut"))
        kind = max(first.kind, second.kind, key=("cut", "dissolve", "wipe", "fade").index)
        stop, strength = max(first.stop, second.stop), max(first.strength, second.strength)
        return Change(first.start, lead.frame, stop, kind, strength)
