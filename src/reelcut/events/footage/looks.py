"""One vector for each shot, so that the shots of a scene lie close together."""

import math
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Bytes, Indices, Singles
from reelcut.events.describe import SAMPLE_SIZE, Description
from reelcut.events.footage.settings import _Settings
from reelcut_kernels.shots.colours import soft_histogram

MOST_SAMPLES = 16
# Finer than a frame's histogram, and with the shadows spread out: dark scenes differ in their tint.
COLOUR_BINS, CHROMA_STEP = (9, 7, 7), 8.0
BRIGHTER = np.rint(255 * np.linspace(0, 1, 256) ** 0.6).astype(np.uint8)
CLEAR_EDGE = 4  # In levels. Stronger edges count no more, so a faint logo counts as much.
# Log seconds. Within a programme, the lengths of shots spread over about one such bin.
PACE_BINS = np.arange(-3, 8)


class Looks(NamedTuple):
    """A row for each shot."""

    whole: Singles
    """All that the shots of a scene share, weighted."""
    colours: Singles
    """Its columns for colour, in which unrelated shots are at a squared distance of about 1."""
    edges: Singles
    """Those for edges, in which they are at over 2."""


def shot_looks(footage: Description, bounds: Indices, settings: _Settings) -> Looks:
    """Describe the shots between `bounds`, by the user's features if there are any."""
    if footage.semantic:
        rows = np.array(
            [footage.vectors[a:b].mean(axis=0, dtype=float) for a, b in pairwise(bounds)]
        )
        rows -= rows.mean(axis=0)
        whole = (rows / (np.sqrt(rows.var(axis=0).sum() / 2) or 1)).astype(np.float32)
        return Looks(whole, *[whole / 2] * 2)

    widths = math.prod(COLOUR_BINS), math.prod(SAMPLE_SIZE), len(PACE_BINS)
    whole = np.empty((len(bounds) - 1, sum(widths)), np.float32)
    colours, edges, pace = np.split(whole, np.cumsum(widths[:-1]), axis=1)
    samples = footage.samples
    lengths = np.log(np.diff(footage.times[bounds]).clip(*np.exp(PACE_BINS[[0, -1]])))
    for shot, (first, stop) in enumerate(pairwise(np.searchsorted(samples.frames, bounds))):
        first = min(first, len(samples.frames) - 1)  # A shot between two samples borrows one.
        own = slice(first, max(stop, first + 1), (stop - first) // MOST_SAMPLES + 1)
        fine = detail(samples.luma[own].astype(np.float32), 3)
        colours[shot] = _colours(samples.planes[own])
        edges[shot] = _unit(fine.clip(-CLEAR_EDGE, CLEAR_EDGE).mean(axis=0).ravel())
        pace[shot] = _unit(np.exp(-((lengths[shot] - PACE_BINS) ** 2)))
    edges *= settings.edges**0.5
    pace *= settings.pace**0.5
    return Looks(whole, colours, edges)


def detail(pictures: Singles, reach: int) -> Singles:
    """Each of (N, H, W) pictures, less its mean over squares of side `reach`."""
    return np.array([picture - cv2.blur(picture, (reach, reach)) for picture in pictures])


def _colours(planes: Bytes) -> Singles:
    pixels = np.array([cv2.cvtColor(each, cv2.COLOR_YUV2RGB_I420) for each in planes])
    shares = np.zeros(COLOUR_BINS, np.float32)
    soft_histogram(BRIGHTER[pixels].reshape(-1, 3), CHROMA_STEP, shares)
    return np.sqrt(shares).ravel()


def _unit(vector: Singles) -> Singles:
    unit: Singles = vector / (np.linalg.norm(vector) + 1e-9)
    return unit
