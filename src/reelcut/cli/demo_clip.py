"""Render the demo's clip from the two photos that scikit-learn ships."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.datasets import load_sample_image

from reelcut.arrays import Image
from reelcut.media.films import film_writer

CREDITS = """The clip is made from parts of two photos that come with scikit-learn.
Both are under CC BY 2.0 (https://creativecommons.org/licenses/by/2.0/).

china.jpg by danielbuechele: https://www.flickr.com/photos/danielbuechele/6061409035/
flower.jpg by vultilion: https://www.flickr.com/photos/vultilion/6056698931/
"""
_HEIGHT, _WIDTH, _RATE = 240, 320, 25

Point = tuple[float, float]


class _Mover(NamedTuple):
    """An ellipse cut from a photo, which glides over the shot."""

    photo: str
    cut_at: Point
    radii: tuple[int, int]
    start: Point
    velocity: Point


class _Shot(NamedTuple):
    n_frames: int
    photo: str
    centre: Point
    pan: Point
    movers: list[_Mover]


_BLOOM, _ROOF = ("flower.jpg", (305, 215)), ("china.jpg", (190, 200))
_SHOTS = [
    _Shot(32, "china.jpg", (230, 190), (1, 0), [_Mover(*_BLOOM, (42, 42), (250, 70), (-3, 2))]),
    _Shot(26, "flower.jpg", (300, 215), (0, 1), [_Mover(*_ROOF, (46, 30), (60, 60), (5, 1))]),
    _Shot(
        34,
        "china.jpg",
        (470, 290),
        (-1, 0),
        [
            _Mover(*_BLOOM, (30, 30), (50, 180), (4, -1)),
            _Mover(*_ROOF, (28, 40), (270, 60), (-4, 0.5)),
        ],
    ),
    _Shot(28, "china.jpg", (240, 200), (-1, 0), [_Mover(*_BLOOM, (36, 36), (240, 190), (0, -4))]),
]


def write_clip(path: Path) -> None:
    """Write the clip as H.264."""
    with film_writer(path.absolute(), (_HEIGHT, _WIDTH), Fraction(_RATE), crf="18") as add:
        for number, picture in enumerate(_frames()):
            add(picture, number / _RATE, 1 / _RATE)


def _frames() -> Iterator[Image]:
    photos = {name: load_sample_image(name) for name in ("china.jpg", "flower.jpg")}
    middle = np.array([_WIDTH, _HEIGHT]) / 2
    for shot in _SHOTS:
        for step in range(shot.n_frames):
            view = np.add(shot.centre, np.multiply(shot.pan, step))
            frame = _shifted(photos[shot.photo], middle - view).astype(np.float32)
            for mover in shot.movers:
                place = np.add(mover.start, np.multiply(mover.velocity, step))
                ys, xs = np.ogrid[:_HEIGHT, :_WIDTH]
                reach = np.hypot((xs - place[0]) / mover.radii[0], (ys - place[1]) / mover.radii[1])
                cover = np.clip((1 - reach) * min(mover.radii) + 0.5, 0, 1)[..., None]
                frame += cover * (_shifted(photos[mover.photo], place - mover.cut_at) - frame)
            yield frame.round().astype(np.uint8)


def _shifted(photo: Image, by: np.ndarray[tuple[int], np.dtype[np.float64]]) -> Image:
    move = np.column_stack([np.eye(2), by])
    return np.asarray(cv2.warpAffine(photo, move, (_WIDTH, _HEIGHT), borderMode=cv2.BORDER_REFLECT))
