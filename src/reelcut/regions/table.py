"""The table of regions, gathered as the frames stream by."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Indices
from reelcut.regions.measures import Measures
from reelcut.sources.timeline import Timeline

Columns = dict[str, NDArray[Any]]

_UNSEEN = np.iinfo(np.int64).max


class _Totals(NamedTuple):
    """A row for each id. Colours and motions are summed over pixels."""

    lows: Indices
    """The least x, y and frame."""
    highs: Indices
    areas: Indices
    colours: Doubles
    moved: Indices
    """The pixels that motions are summed over: those after the region's first frame."""
    flows: Doubles
    own_motions: Doubles
    own_speeds: Doubles

    @classmethod
    def empty(cls, count: int) -> _Totals:
        return cls(
            lows=np.full((count, 3), _UNSEEN),
            highs=np.zeros((count, 3), np.int64),
            areas=np.zeros(count, np.int64),
            colours=np.zeros((count, 3)),
            moved=np.zeros(count, np.int64),
            flows=np.zeros((count, 2)),
            own_motions=np.zeros((count, 2)),
            own_speeds=np.zeros(count),
        )


class RegionTable:
    """Each region's span, area, box, mean colour and mean motion. Memory is O(regions)."""

    def __init__(self) -> None:
        self._totals, self._n_frames = _Totals.empty(0), 0

    def add(self, measures: Measures) -> None:
        """Count the next frame."""
        ids, areas, lows, highs, _ = measures.shapes
        if ids.max() >= len(self._totals.areas):
            both = zip(self._totals, _Totals.empty(int(ids.max()) + 1), strict=True)
            self._totals = _Totals._make(map(np.concatenate, both))
        totals, frames = self._totals, np.full(len(ids), self._n_frames)
        np.minimum.at(totals.lows, ids, np.column_stack([lows, frames]))
        np.maximum.at(totals.highs, ids, np.column_stack([highs, frames]))
        moved = areas * (totals.lows[ids, 2] < frames)
        np.add.at(totals.areas, ids, areas)
        np.add.at(totals.colours, ids, measures.colours * areas[:, None])
        np.add.at(totals.moved, ids, moved)
        np.add.at(totals.flows, ids, measures.flows * moved[:, None])
        np.add.at(totals.own_motions, ids, measures.own_motions * moved[:, None])
        np.add.at(totals.own_speeds, ids, measures.own_speeds * moved)
        self._n_frames += 1

    def columns(self, timeline: Timeline) -> Columns:
        """One value a region under each heading. Motion is NaN for a region of one frame."""
        regions = np.flatnonzero(self._totals.areas)
        totals = _Totals._make(field[regions].T for field in self._totals)
        (x_min, y_min, first), (x_max, y_max, last) = totals.lows, totals.highs
        left, top, *_ = timeline.crop or (0, 0)
        columns = {"region": regions, "first_frame": first, "last_frame": last}
        if timeline.times is not None:
            columns["start_time"] = timeline.times[first].round(6)
            columns["end_time"] = timeline.times[last + 1].round(6)
        red, green, blue = (totals.colours / totals.areas).round(1)
        sums = np.vstack([totals.flows, totals.own_motions, totals.own_speeds])
        means = (sums / np.where(totals.moved, totals.moved, np.nan)).round(3) + 0.0  # No -0.0.
        motions = ("motion_x", "motion_y", "own_motion_x", "own_motion_y", "own_speed")
        return columns | {
            "area": totals.areas,
            "mean_area": (totals.areas / (last - first + 1)).round(1),
            "x_min": x_min + left,
            "y_min": y_min + top,
            "x_max": x_max + left,
            "y_max": y_max + top,
            "red": red,
            "green": green,
            "blue": blue,
            **dict(zip(motions, means, strict=True)),
        }
