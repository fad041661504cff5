"""One vector for each shot, so that the shots of a scene lie close together."""

import math
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Bytes, Doubles, Indices, Singles
from reelcut.events.describe import SAMPLE_SIZE, Description
from reelcut.events.footage.settings import _Settings
from reelcut_kernels.shots.colours import soft_histogram

MOST_SAMPLES = 16
# Finer than a frame's histogram, and with the shadows spread out: dark scenes differ in their tint.
COLOUR_BINS, CHROMA_STEP = (9, 7, 7), 8.0
BRIGHTER = np.rint(255 * np.linspace(0, 1, 256) ** 0.6).astype(np.uint8)
CLEAR_EDGE = 4  # In levels. Stronger edges count no more, so a faint logo counts as much.
# Logarithms this far apart are told apart: about the spread of each within a programme.
PACE_STEP, SHARPNESS_STEP = 1.0, 0.15


class Looks(NamedTuple):
    """A row for each shot."""

    colours: Doubles
    """Unrelated shots are at a squared distance of about 1,"""
    edges: Doubles
    """and here of about 2."""
    whole: Doubles
    """Those two and all else that the shots of a scene share, weighted."""


def shot_looks(footage: Description, bounds: Indices, settings: _Settings) -> Looks:
    """Describe the shots between `bounds`, by the user's features if there are any."""
    if footage.semantic:
        spans = pairwise(bounds)
        means = np.array([footage.vectors[a:b].mean(axis=0, dtype=float) for a, b in spans])
        means -= means.mean(axis=0)
        means /= np.sqrt(2 * means.var(axis=0).sum()) or 1
        return Looks(means, means, 2 * means)

    frames, pictures = footage.samples
    colours = np.empty((len(bounds) - 1, math.prod(COLOUR_BINS)))
    edges, sharpness = np.empty((len(colours), math.prod(SAMPLE_SIZE))), np.empty(len(colours))
    for shot, (first, stop) in enumerate(pairwise(np.searchsorted(frames, bounds))):
        first = min(first, len(frames) - 1)  # A shot between two samples borrows one.
        own = pictures[first : max(stop, first + 1) : (stop - first) // MOST_SAMPLES + 1]
        fine, coarse = (detail(grey(own).astype(np.float32), reach) for reach in (3, 9))
        colours[shot] = _colours(own)
        edges[shot] = _unit(fine.clip(-CLEAR_EDGE, CLEAR_EDGE).mean(axis=0, dtype=float).ravel())
        sharpness[shot] = (np.abs(fine).mean() + 0.1) / (np.abs(coarse).mean() + 0.1)
    seconds = np.maximum(np.diff(footage.times[bounds]), 0.1)
    parts = [
        colours,
        edges * settings.edges**0.5,
        _soft_bins(np.log(seconds) / PACE_STEP) * settings.pace**0.5,
        _soft_bins(np.log(sharpness) / SHARPNESS_STEP) * settings.sharpness**0.5,
    ]
    return Looks(colours, edges, np.hstack(parts))


def grey(pictures: Bytes) -> Bytes:
    """(N, H, W, 3) RGB -> (N, H, W)."""
    stacked = cv2.cvtColor(pictures.reshape(-1, *pictures.shape[2:]), cv2.COLOR_RGB2GRAY)
    return np.asarray(stacked, np.uint8).reshape(pictures.shape[:3])


def detail(pictures: Singles, reach: int) -> Singles:
    """Each of (N, H, W) pictures, less its mean over squares of side `reach`."""
    return np.array([picture - cv2.blur(picture, (reach, reach)) for picture in pictures])


def _colours(pictures: Bytes) -> Singles:
    shares = np.zeros(COLOUR_BINS, np.float32)
    soft_histogram(BRIGHTER[pictures].reshape(-1, 3), CHROMA_STEP, shares)
    return np.sqrt(shares).ravel()


def _soft_bins(values: Doubles) -> Doubles:
    """Unit vectors whose products fall off as a Gaussian of the distance between the values."""
    centres = np.arange(np.floor(values.min()) - 1, np.ceil(values.max()) + 2)
    return _unit(np.exp(-((values[:, None] - centres) ** 2)))


def _unit(rows: Doubles) -> Doubles:
    unit: Doubles = rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
    return unit
