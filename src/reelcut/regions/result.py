"""What region segmentation returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from reelcut.arrays import Image, Labels, Singles
from reelcut.images import PackedImage
from reelcut.sources.timeline import Timeline


class LabelledFrame(NamedTuple):
    """One frame of a streamed result, with what the writers need to describe it."""

    labels: Labels
    """(H, W), at the source's size."""
    time: float | None
    duration: float
    """Seconds that it lasts, if it has a time."""
    image: Image
    """(h, w, 3), at the working size."""
    picture: PackedImage
    """The frame at its own size. The default method keeps at most 1080p."""
    motion: Callable[[], Singles]
    """Makes (h, w, 4), in working pixels a frame: the flow (dx, dy) since the frame before, then
    the motion less the camera's. 0 where unknown."""


@dataclass(frozen=True, eq=False, repr=False)
class Regions:
    """A region id for every pixel of every frame."""

    labels: Labels
    """(frames, height, width). Ids count from 0 with no gaps, in order of first appearance."""
    timeline: Timeline
    n_regions: int
    previews: dict[int, Image] = field(default_factory=dict)
    """A few small frames by number, for the picture that a notebook shows."""

    def __repr__(self) -> str:
        n_frames, height, width = self.labels.shape
        return (
            f"Regions({self.n_regions} region{'s' * (self.n_regions != 1)} in "
            f"{n_frames} frame{'s' * (n_frames != 1)} of {width}x{height})"
        )

    def _repr_png_(self) -> bytes | None:
        from reelcut.pictures.regions import regions_png

        if not self.previews:
            return None
        return regions_png(list(self.previews.values()), [self.labels[t] for t in self.previews])
