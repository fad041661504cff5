"""What region segmentation returns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from reelcut.arrays import Image, Indices, Labels
from reelcut.errors import ReelcutError, check_count, import_extra
from reelcut.images import PackedImage
from reelcut.regions.measures import Looks, Patches, looks_of, measure
from reelcut.regions.merges import MergeOrder
from reelcut.regions.numbering import renumbered
from reelcut.regions.options import PaperRegions
from reelcut.regions.table import RegionTable
from reelcut.sources.timeline import Timeline
from reelcut.text import counted
from reelcut.threads import one_core
lazy from reelcut.pictures.regions import regions_png

Level = Literal["objects"] | None


class LabelledFrame(NamedTuple):
    """One frame of a streamed result, with what the writers need to describe it."""

    labels: Labels
    """(H, W), at the source's size."""
    time: float | None
    duration: float
    """Seconds that it lasts, if it has a time."""
    picture: PackedImage
    """The frame at its own size. The default method keeps at most 1080p."""
    patches: Callable[[], Patches]

    def looks(self) -> Looks:
        """The colour and motion of its regions."""
        return looks_of(self.patches(), (self.labels.shape[0], self.labels.shape[1]))


class Hierarchy(Protocol):
    """What a method keeps in order to merge a result's regions further."""

    def owners(self, n_regions: int) -> Indices:
        """Each id's region at a coarser count. They may have any numbers from 0 up."""

    def merged(self, owners: Labels) -> Hierarchy:
        """The hierarchy of the result in which id `i` is renamed `owners[i]`."""


Keep = Callable[[Hierarchy | MergeOrder], None]
"""A method calls it before its stream of frames ends."""


@dataclass(frozen=True, eq=False, repr=False)
class Regions:
    """A region id for every pixel of every frame."""

    labels: Labels
    """(frames, height, width). Ids count from 0 with no gaps, in order of first appearance."""
    timeline: Timeline
    n_regions: int
    previews: dict[int, Image] = field(default_factory=dict)
    """A few small frames by number, for the picture that a notebook shows."""
    level: Level = None
    """With "objects", id 0 is the background."""
    looks: tuple[Looks, ...] = ()
    """For each frame, what the table needs besides the labels."""
    hierarchy: Hierarchy | MergeOrder | None = None
    clusters: Regions | None = None
    """With a published method, the k-means clusters before any were merged."""

    def cut(self, n_regions: int) -> Regions:
        """A coarser result, with no new decoding or flow. Its regions are unions of these.

        The count means what `n_regions` does in `segment_regions`. A published method starts
        again from its `clusters`, so it can give any count up to theirs.
        """
        if self.clusters is not None:
            return self.clusters.cut(n_regions)
        check_count("n_regions", n_regions)
        if self.level:
            raise ReelcutError("objects have no coarser count; leave out level to cut regions")
        if self.hierarchy is None:
            raise ReelcutError("cut needs the hierarchy, which only segment_regions keeps")
        if n_regions > self.n_regions:
            raise ReelcutError(
                f"cut only merges, and this result has {counted(self.n_regions, 'region')}; "
                f"run segment_regions with n_regions={n_regions} for more"
            )
        with one_core():
            # Ids are in order of first appearance, so their order gives that of their unions.
            owners = renumbered(self.hierarchy.owners(int(n_regions)))
        labels = np.empty_like(self.labels)
        for fine, coarse in zip(self.labels, labels, strict=True):  # `take` widens its indices.
            owners.take(fine, out=coarse, mode="clip")
        kept = self.hierarchy
        return replace(
            self,
            labels=labels,
            n_regions=int(owners.max()) + 1,
            looks=tuple(one._replace(ids=owners[one.ids].astype(np.int64)) for one in self.looks),
            hierarchy=None if isinstance(kept, MergeOrder) else kept.merged(owners),
            clusters=self if isinstance(kept, MergeOrder) else None,
        )

    def merge(self, threshold: float) -> Regions:
        """A published method's result at another `merge_threshold`, without solving again."""
        order = (self.clusters or self).hierarchy
        if not isinstance(order, MergeOrder):
            raise ReelcutError("a threshold is for the published methods; use cut for a count")
        return self.cut(order.count(PaperRegions(merge_threshold=threshold).merge_threshold))

    def to_pandas(self) -> Any:
        """A `DataFrame` with a row for each region, as `save_regions(table=...)` writes."""
        if not self.looks:
            raise ReelcutError(
                "to_pandas needs colours and motion, which only segment_regions keeps"
            )
        pandas, table = import_extra("pandas", extra="pandas", purpose="to_pandas"), RegionTable()
        for labels, looks in zip(self.labels, self.looks, strict=True):
            table.add(measure(labels, looks))
        return pandas.DataFrame(table.columns(self.timeline))

    def __repr__(self) -> str:
        n_frames, height, width = self.labels.shape
        found = (
            counted(self.n_regions - 1, "object")
            if self.level
            else counted(self.n_regions, "region")
        )
        return f"Regions({found} in {counted(n_frames, 'frame')} of {width}x{height})"

    def _repr_png_(self) -> bytes | None:
        if not self.previews:
            return None
        images, labels = list(self.previews.values()), [self.labels[t] for t in self.previews]
        return regions_png(images, labels, has_background=self.level == "objects")
