"""Label every pixel of a video with a region that lasts through time."""

from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np

from reelcut.regions.flow import flow_since
from reelcut.regions.result import LabelledFrame, Labels, Regions
from reelcut.sources.frames import FrameSource
from reelcut.sources.opening import ReadOptions, Source, open_frames


def segment_regions(
    source: Source,
    *,
    n_regions: int | None = None,
    method: Any = None,
    detail: float = 1.0,
    **reading: Unpack[ReadOptions],
) -> Regions:
    """Label every pixel of every frame."""
    opened = open_frames(source, **reading)
    frames = list(stream_regions(opened, n_regions=n_regions, method=method, detail=detail))
    labels = np.stack([frame.labels for frame in frames])
    return Regions(labels, opened.timeline, int(labels.max()) + 1, {0: frames[0].image})


def iter_regions(
    source: Source,
    *,
    n_regions: int | None = None,
    method: Any = None,
    detail: float = 1.0,
    **reading: Unpack[ReadOptions],
) -> Iterator[Labels]:
    """Yield each frame's labels, in constant memory."""
    opened = open_frames(source, **reading)
    frames = stream_regions(opened, n_regions=n_regions, method=method, detail=detail)
    return (frame.labels for frame in frames)


def stream_regions(
    source: FrameSource, *, n_regions: int | None = None, method: Any = None, detail: float = 1.0
) -> Iterator[LabelledFrame]:
    """A first version that splits by brightness alone."""
    ids: dict[int, int] = {}
    before = None
    for frame in source.frames():
        image = frame.image(source.size)
        bands = image[..., 1].astype(np.int32) * min(n_regions or 4, 256) // 256
        table = np.zeros(256, np.int32)
        for band in np.unique(bands).tolist():
            table[band] = ids.setdefault(band, len(ids))
        still = np.zeros((*source.size, 2), np.float32)
        flow = still if before is None else flow_since(before, image)
        yield LabelledFrame(table[bands], frame.time, image, flow)
        before = image
