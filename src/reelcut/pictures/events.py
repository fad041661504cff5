"""Events drawn as a timeline and on their self-similarity."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Bytes, Doubles, Image, Indices, Singles
from reelcut.pictures.canvas import png

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Few enough that no two can be mistaken for each other or for grey. Black text shows on all.
GROUP_COLOURS: Bytes = np.array(
    [
        *((74, 144, 245), (255, 150, 40), (60, 185, 90), (240, 85, 85), (180, 120, 240)),
        *((245, 225, 60), (70, 220, 225), (255, 160, 210), (170, 125, 75), (190, 245, 140)),
    ],
    np.uint8,
)
NO_COLOUR = (200, 205, 214)

_WIDTH = 640
_BAND_HEIGHT = 28
_CHANGE_HEIGHT = 72
_GAP = 6
_INK = (70, 80, 100)
_CUT = (235, 60, 60)
# Lines between events are left out once they would cover more than this share of the width.
_MOST_LINES = 0.25


def peaks(change: NDArray[Any], width: int) -> NDArray[Any]:
    """The greatest value under each of `width` columns, so that no spike is lost in shrinking."""
    return np.maximum.reduceat(change, np.arange(width) * len(change) // width)


def event_colours(groups: Indices) -> Bytes:
    """RGB for each event. The largest groups of two or more have a colour; the rest are grey."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[: min(len(GROUP_COLOURS), (sizes > 1).sum())]
    colours = np.full((len(sizes), 3), NO_COLOUR, np.uint8)
    colours[np.sort(largest)] = GROUP_COLOURS[: len(largest)]
    return colours[members]


def heat_map(similarity: NDArray[Any]) -> Image:
    """Values in 0-1 as colours, from dark (unlike) to bright (alike)."""
    levels = (np.clip(similarity, 0, 1) * 255).round().astype(np.uint8)
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS)
    return cast("Image", cv2.cvtColor(colours, cv2.COLOR_BGR2RGB))


def events_png(
    n_frames: int,
    boundaries: Indices,
    groups: Indices,
    change: NDArray[Any],
    similarity: NDArray[Any] | None,
) -> bytes:
    """From the top, on one time axis: events coloured by group, the change, the similarity."""
    frames = np.arange(_WIDTH) * n_frames // _WIDTH
    events = np.searchsorted(boundaries, frames, side="right")
    cuts = np.flatnonzero(np.diff(events)) + 1
    if len(cuts) > _MOST_LINES * _WIDTH:
        cuts = cuts[:0]
    band = np.tile(event_colours(groups)[events], (_BAND_HEIGHT, 1, 1))
    band[:, cuts] = 255
    curve = np.full((_CHANGE_HEIGHT + _GAP, _WIDTH, 3), 255, np.uint8)
    heights = np.arange(len(curve))[::-1, None] / _CHANGE_HEIGHT
    curve[heights <= peaks(change, _WIDTH)] = _INK
    parts = [band, curve]
    if similarity is not None:
        cells = np.arange(_WIDTH) * len(similarity) // _WIDTH
        square = heat_map(similarity[np.ix_(cells, cells)])
        for start, end in zip([0, *cuts], [*cuts, _WIDTH - 1], strict=True) if len(cuts) else ():
            cv2.rectangle(square, (int(start), int(start)), (int(end), int(end)), _CUT)
        parts += [np.full((_GAP, _WIDTH, 3), 255, np.uint8), square]
    return png(np.concatenate(parts))


def plot_events(
    ax: "Axes",
    boundaries: Indices,
    groups: Indices,
    change: Singles,
    times: Doubles | None,
    titles: Sequence[str] | None,
) -> None:
    """Shade each event, and draw the boundaries and the change, against seconds or else frames."""
    places = np.arange(len(change) + 1) if times is None else times
    edges = places[[0, *boundaries, len(change)]]
    # Heights are shares of the axes, so that the events can lie behind a plot of the user's own.
    upright = ax.get_xaxis_transform()
    spans = list(zip(edges[:-1], np.diff(edges), strict=True))
    colours = event_colours(groups) / 255
    limits = ax.dataLim.frozen()
    ax.broken_barh(spans, (0, 1), transform=upright, facecolors=colours, alpha=0.4, zorder=0)
    ax.vlines(edges[1:-1], 0, 1, transform=upright, colors=[np.divide(_CUT, 255)], linewidth=1)
    ax.dataLim.set(limits)
    ax.plot(places[:-1], change, color=np.divide(_INK, 255), linewidth=1, label="change")
    for start, title in zip(edges, titles or (), strict=False):
        ax.text(start, 0.97, f" {title}", transform=upright, va="top", parse_math=False)
    ax.set(xlim=(edges[0], edges[-1]), xlabel="frame" if times is None else "seconds")
