"""Made scenes whose true regions are known."""

import cv2
import numpy as np
from hypothesis import strategies as st


@st.composite
def pictures(draw, longest=14):
    """Small RGB pictures: flat, two-toned, smooth or pure noise."""
    size = draw(st.tuples(st.integers(1, longest), st.integers(1, longest)))
    noise = np.random.default_rng(draw(st.integers(0, 99))).integers(0, 256, (*size, 3), np.uint8)
    kinds = [noise, texture(size, 128, 0), noise // 128 * 255, noise * 0]
    return kinds[draw(st.integers(0, 3))]


def as_dict(edges):
    firsts, seconds, sums = edges
    return dict(zip(zip(firsts, seconds, strict=True), np.column_stack(sums), strict=True))


def texture(size, colour, seed, contrast=14.0):
    """A mottled picture of one overall colour."""
    rng = np.random.default_rng(seed)
    fine, coarse = (cv2.GaussianBlur(rng.normal(size=(*size, 3)), (0, 0), s) for s in (1, 4))
    return np.clip(colour + contrast * (3 * fine + 6 * coarse), 0, 255).astype(np.uint8)


def moving_disc(n_frames, size=(96, 128), *, pan=0, colour=(190, 80, 60), speed=2.0, seed=0):
    """(frames, masks) of a textured disc that goes to and fro over a textured background."""
    height, width = size
    radius = height // 5
    scene = texture((height, width + pan * n_frames), (90, 120, 130), seed)
    skin = texture(size, colour, seed + 1)
    disc = (
        np.hypot(*np.ogrid[-height // 2 : height // 2, -radius - 8 : width - radius - 8]) < radius
    )
    span = width - 2 * radius - 16
    frames, masks = [], []
    for number in range(n_frames):
        shift = span - abs(round(number * speed) % (2 * span) - span)
        mask, view = np.roll(disc, shift, 1), scene[:, pan * number : pan * number + width]
        frames.append(np.where(mask[..., None], np.roll(skin, shift, 1), view))
        masks.append(mask)
    return np.array(frames), np.array(masks)


def with_noise(frames, sigma, seed=0):
    noise = np.random.default_rng(seed).normal(0, sigma, frames.shape)
    return np.clip(np.rint(frames + noise), 0, 255).astype(np.uint8)


def best_overlap(labels, masks):
    """The IoU of the masks with the one id that covers most of them."""
    mine = labels == np.bincount(labels[masks]).argmax()
    return (mine & masks).sum() / (mine | masks).sum()
