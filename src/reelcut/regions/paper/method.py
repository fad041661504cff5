"""The regions method of Ghafarianzadeh, Blaschko and Sibley (2014), and its two baselines."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reelcut import progress
from reelcut.arrays import Image, Labels
from reelcut.errors import ReelcutError
from reelcut.images import PackedImage
from reelcut.memory import free_memory_bytes
from reelcut.regions.flow import Flow, flow_since
from reelcut.regions.measures import Patches
from reelcut.regions.numbering import renumbered
from reelcut.regions.options import PaperRegions
from reelcut.regions.paper.embedding import column_embedding, exact_embedding, nystrom_embedding
from reelcut.regions.paper.histogram_merge import merge_order
from reelcut.regions.paper.kmeans import cluster_pixels, sample_pixels
from reelcut.regions.paper.pixel_graph import PixelGraph
from reelcut.regions.paper.plan import Plan
from reelcut.regions.paper.refusals import Room, check_counts, check_room
from reelcut.regions.paper.scratch import Scratch, free_scratch_bytes
from reelcut.regions.result import Keep, LabelledFrame
from reelcut.sources.frames import FrameSource

SEED = 0
# Percent of the time at the paper's settings.
_STAGES = {
    "links": 3,
    "coarse eigenvectors": 22,
    "eigenvectors": 27,
    "extension": 22,
    "k-means": 12,
    "labels": 14,
}


def published_regions(
    source: FrameSource, n_regions: int | None, options: PaperRegions, keep: Keep | None = None
) -> Iterator[LabelledFrame]:
    """Segment a whole clip at once, at its full size.

    A clip that would not fit is refused by this call if its length is known, and otherwise as soon
    as too many frames have arrived. With `keep`, the clusters come unmerged, with their merges.
    """
    if n_regions is not None and (options.n_clusters or n_regions) < n_regions:
        raise ReelcutError(
            f"n_clusters is {options.n_clusters}, too few for {n_regions} regions; raise or omit it"
        )
    source.require_one_size()
    plan = Plan(source.expected_frames or 1, source.size, n_regions, options)
    room = Room(free_memory_bytes(), free_scratch_bytes())
    if source.expected_frames and source.kind != "video":  # A video's count is an estimate.
        check_counts(plan, source.name)
    check_room(plan, source.name, room, length_known=bool(source.expected_frames))
    return _labelled_frames(source, plan, room, keep)


def _labelled_frames(
    source: FrameSource, plan: Plan, room: Room, keep: Keep | None
) -> Iterator[LabelledFrame]:
    images: list[Image] = []
    times = []
    for frame in source.frames():
        plan = replace(plan, n_frames=len(images) + 1)
        check_room(plan, source.name, room, length_known=False)
        images.append(frame.image(source.size).copy())  # A stream may reuse its array.
        times.append((frame.time, frame.duration))
    check_counts(plan, source.name)
    clusters = _clusters(images, plan)
    order, owners = merge_order(clusters, images), np.arange(plan.n_clusters, dtype=np.int32)
    order = order._replace(wanted=plan.n_regions or order.count(plan.options.merge_threshold))
    if keep:
        keep(order)
    else:
        owners = renumbered(order.owners(order.wanted))
    for number, image in enumerate(images):
        labels = owners[clusters[number]]
        patches = partial(_patches, labels, images, number)
        yield LabelledFrame(labels, *times[number], PackedImage(image), patches)


def flow_into(images: Sequence[Image], number: int) -> Flow:
    """A frame's motion since the one before, and none for the first."""
    if number == 0:
        return np.zeros((*images[0].shape[:2], 2), np.float32)
    return flow_since(images[number - 1], images[number])


def _patches(labels: Labels, images: Sequence[Image], number: int) -> Patches:
    """The flow, and the same less its median, which stands for the camera's."""
    flow = flow_into(images, number)
    motion = np.dstack([flow, flow - np.median(flow, axis=(0, 1))])
    return Patches.of_pixels(images[number], labels, motion)


def _clusters(images: Sequence[Image], plan: Plan) -> Labels:
    """The k-means clusters (T, H, W), numbered in order of first appearance."""
    rng, shape = np.random.default_rng(SEED), (plan.n_frames, math.prod(plan.size))
    with Scratch() as scratch, progress.stages(_STAGES):
        progress.begin("links")
        graph = PixelGraph(plan.size, int(plan.options.radius), scratch)
        for number, image in enumerate(images):
            graph.add(image, flow_into(images, number))
            progress.advance(1 / len(images))
        if plan.options.solver == "exact":
            embedding = exact_embedding(graph, plan.rank, scratch, rng)
        else:
            chosen = sample_pixels(plan.n_columns, *shape, rng)
            if plan.options.solver == "nystrom":
                embedding = nystrom_embedding(graph, chosen, plan.rank, scratch)
            else:
                embedding = column_embedding(graph, chosen, plan.rank, scratch, rng)
        clusters = cluster_pixels(embedding, *shape, plan.n_clusters, rng)
    return renumbered(clusters).reshape(plan.n_frames, *plan.size)
