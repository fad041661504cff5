"""Small clips as the published method's graph."""

import numpy as np

from reelcut.regions.paper.pixel_graph import PixelGraph


def graph_of(images, flows, radius, scratch):
    graph = PixelGraph(images.shape[1:3], radius, scratch)
    for image, flow in zip(images, flows, strict=True):
        graph.add(image, flow)
    return graph


def by_frame(chosen, images):
    """Rising numbers of a clip's pixels, as those in each frame."""
    size = images[0, ..., 0].size
    return [chosen[chosen // size == frame] % size for frame in range(len(images))]


def as_dense(matrix):
    """A banded matrix, from its products with the identity."""
    blocks = [[np.zeros((rows, n), np.float32) for n in matrix.sizes] for rows in matrix.sizes]
    for frame, row in enumerate(blocks):
        for other, block in enumerate(row):
            if abs(other - frame) < 2:
                matrix.add_product(frame, other, 1, np.eye(block.shape[1], dtype=np.float32), block)
    return np.block(blocks)
