"""The regions method of Ghafarianzadeh, Blaschko and Sibley (2014), and its two baselines."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image, Labels, Singles
from reelcut.errors import ReelcutError
from reelcut.images import PackedImage
from reelcut.memory import free_memory_bytes
from reelcut.regions.flow import Flow, flow_since
from reelcut.regions.numbering import renumbered
from reelcut.regions.options import PaperRegions
from reelcut.regions.paper.embedding import (
    column_embedding,
    exact_embedding,
    normalise_rows,
    nystrom_embedding,
)
from reelcut.regions.paper.histogram_merge import merge_by_colour, merge_order
from reelcut.regions.paper.kmeans import cluster_rows
from reelcut.regions.paper.pixel_graph import PixelGraph
from reelcut.regions.paper.plan import Plan, check_counts, check_memory
from reelcut.regions.result import Keep, LabelledFrame
from reelcut.sources.frames import FrameSource
from reelcut.threads import one_core

SEED = 0


def published_regions(
    source: FrameSource, n_regions: int | None, options: PaperRegions, keep: Keep | None = None
) -> Iterator[LabelledFrame]:
    """Segment a whole clip at once, at its full size.

    A clip that would not fit in memory is refused by this call if its length is known, and
    otherwise as soon as too many frames have arrived.
    """
    if n_regions is not None and (options.n_clusters or n_regions) < n_regions:
        raise ReelcutError(
            f"n_clusters is {options.n_clusters}, too few for {n_regions} regions; raise or omit it"
        )
    source.require_one_size()
    plan, free = (
        Plan(source.expected_frames or 1, source.size, n_regions, options),
        free_memory_bytes(),
    )
    if source.expected_frames and source.kind != "video":  # A video's count is an estimate.
        check_counts(plan, source.name)
    check_memory(plan, source.name, free, length_known=bool(source.expected_frames))
    return _labelled_frames(source, plan, free, keep)


def _labelled_frames(
    source: FrameSource, plan: Plan, free: int, keep: Keep | None
) -> Iterator[LabelledFrame]:
    images: list[Image] = []
    times = []
    with one_core():
        for frame in source.frames():
            plan = replace(plan, n_frames=len(images) + 1)
            check_memory(plan, source.name, free, length_known=False)
            images.append(frame.image(source.size).copy())  # A stream may reuse its array.
            times.append((frame.time, frame.duration))
        check_counts(plan, source.name)
        flows = clip_flows(images)
        rng = np.random.default_rng(SEED)
        labels = label_pixels(_embed(images, flows, plan, rng), images, plan, rng)
        if keep:
            keep(merge_order(labels, images))
    for ids, (time, duration), image, flow in zip(labels, times, images, flows, strict=True):
        yield LabelledFrame(ids, time, duration, image, PackedImage(image), partial(_motion, flow))


def _motion(flow: Flow) -> Singles:
    """The flow, and the same less its median, which stands for the camera's."""
    return np.dstack([flow, flow - np.median(flow, axis=(0, 1))])


def clip_flows(images: Sequence[Image]) -> list[Flow]:
    """Each frame's motion since the one before, and none for the first."""
    still = np.zeros((*images[0].shape[:2], 2), np.float32)
    return [still, *(flow_since(before, image) for before, image in pairwise(images))]


def sample_columns(plan: Plan, rng: np.random.Generator) -> NDArray[np.int64]:
    """A uniform sample of the pixels' numbers, ascending."""
    return np.sort(rng.choice(plan.n_pixels, plan.n_columns, replace=False))


def label_pixels(
    embedding: Singles, images: Sequence[Image], plan: Plan, rng: np.random.Generator
) -> Labels:
    """Cluster the embedding's rows and merge. Ids are in order of first appearance."""
    normalise_rows(embedding)
    clusters = cluster_rows(embedding, plan.n_clusters, rng).reshape(plan.n_frames, *plan.size)
    del embedding
    if plan.merges:
        threshold = math.inf if plan.n_regions else plan.options.merge_threshold
        owners = merge_by_colour(
            clusters, images, threshold=threshold, at_least=plan.n_regions or 1
        )
        clusters = owners[clusters]
    return renumbered(clusters)


def _embed(
    images: Sequence[Image], flows: Sequence[Flow], plan: Plan, rng: np.random.Generator
) -> Singles:
    graph = PixelGraph(images, flows, int(plan.options.radius))
    if plan.options.solver == "exact":
        return exact_embedding(graph, plan.rank, rng)
    if plan.options.solver == "nystrom":
        return nystrom_embedding(graph, sample_columns(plan, rng), plan.rank)
    return column_embedding(graph, sample_columns(plan, rng), plan.rank, rng)
