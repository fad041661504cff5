"""Made clips of things that move over a scene, with each thing's true pixels."""

from typing import NamedTuple

import numpy as np

from reelcut import iter_regions
from tests.regions.scenes import texture, with_noise

SIZE = 96, 160
RED, BLUE, GROUND = (190, 70, 60), (50, 70, 190), (110, 130, 110)


class Thing(NamedTuple):
    """A mottled box. `xs` is its left edge in each frame, in the scene's coordinates."""

    xs: np.ndarray
    top: int = 36
    size: tuple[int, int] = (22, 28)
    colour: tuple[int, int, int] = RED


def film(*things, pan=0, size=SIZE, noise=1.5):
    """(frames, truth), where truth counts the things from 1. Later things hide earlier ones."""
    length, (height, width) = len(things[0].xs), size
    scene = texture((height, width + pan * length), GROUND, 0)
    frames = np.stack([scene[:, pan * t : pan * t + width] for t in range(length)])
    truth = np.zeros(frames.shape[:3], int)
    for number, thing in enumerate(things, 1):
        skin, rows = texture(thing.size, thing.colour, number), np.arange(thing.size[0]) + thing.top
        for t, x in enumerate(np.rint(thing.xs).astype(int)):
            columns = np.arange(thing.size[1]) + x - pan * t
            shown = (columns >= 0) & (columns < width)
            frames[t, rows[:, None], columns[shown]] = skin[:, shown]
            truth[t, rows[:, None], columns[shown]] = number
    return with_noise(frames, noise), truth


def objects(frames):
    return np.array(list(iter_regions(frames, level="objects")))


def iou(found, wanted):
    return (found & wanted).sum() / (found | wanted).sum()
