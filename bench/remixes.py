"""Transitions and nuisances laid over the real shots of `DATA/shots`, at several frame rates.

The detector's constants were chosen on seed 0, so the benchmark draws other edits.
"""

import json
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from bench.edits import Edit, write_video

HEIGHT, WIDTH = 72, 128
SHOTS_PER_EDIT, SHORTEST, LONGEST = 8, 30, 240
Y, X = np.mgrid[0 : 1 : HEIGHT * 1j, 0 : 1 : WIDTH * 1j].astype(np.float32)[..., None]

Frames = np.ndarray
Random = np.random.Generator


def real_shots(data: Path) -> list[list[Frames]]:
    """The labelled shots of each video that last a second or more and are not blank."""
    videos = []
    for name, video in json.loads((data / "shots/labels.json").read_text("utf-8")).items():
        with av.open(data / "shots" / name) as container:
            frames = [
                frame.reformat(WIDTH, HEIGHT, "rgb24", interpolation="AREA").to_ndarray()
                for frame in container.decode(video=0)
            ]
        spans = [(0, -3), *sorted(video["transitions"] + video["ambiguous"]), (len(frames), 0)]
        shots = [
            frames[first[1] + 3 : second[0] - 2][:LONGEST] for first, second in pairwise(spans)
        ]
        shots = [np.array(shot) for shot in shots if len(shot) >= SHORTEST]
        videos.append([shot for shot in shots if shot.std(axis=(1, 2)).mean(axis=1).min() > 8])
    return [shots for shots in videos if shots]


def _ramp(length: int) -> Frames:
    return np.linspace(0, 1, length + 2, dtype=np.float32)[1:-1, None, None, None]


def _rise(frames: Frames, duration: int, rng: Random) -> Frames:
    """From 0 to 1 somewhere inside a shot."""
    start = rng.integers(8, len(frames) - duration - 7)
    return np.clip((np.arange(len(frames)) - start) / duration, 0, 1)[:, None, None, None]


def dissolve(old: Frames, new: Frames, rng: Random) -> Frames:
    share = _ramp(len(old))
    return old + (share * share * (3 - 2 * share) if rng.random() < 0.3 else share) * (new - old)


def fade(old: Frames, new: Frames, rng: Random) -> Frames:
    level, steep, share = rng.choice([0, 0, 0, 255]), rng.uniform(2.1, 4), _ramp(len(old))
    out, back = np.maximum(1 - steep * share, 0), np.maximum(1 - steep * (1 - share), 0)
    return level + out * (old - level) + back * (new - level)


def wipe(old: Frames, new: Frames, rng: Random) -> Frames:
    """Across, down, slanting, from the middle, as an iris or as a clock; sharp or soft."""
    x, y = X - 0.5, Y - 0.5
    order = [x, x, y, x + y, abs(x), np.hypot(x, y), np.arctan2(x, y)][rng.integers(7)]
    order = order * rng.choice([-1, 1])
    order, edge = (order - order.min()) / np.ptp(order), rng.choice([0.01, 0.01, 0.1])
    return old + np.clip((_ramp(len(old)) - order) / edge + 0.5, 0, 1) * (new - old)


def push(old: Frames, new: Frames, rng: Random) -> Frames:
    axis, share = rng.choice([1, 1, 0]), _ramp(len(old)).ravel()
    share = share * share * (3 - 2 * share) if rng.random() < 0.5 else share
    if rng.random() < 0.5:
        old, new, share = new, old, 1 - share
    side = old.shape[1 + axis]
    strips = np.concatenate([old, new], 1 + axis)
    views = [np.arange(side) + round(side * each) for each in share]
    return np.array([strip.take(view, axis) for strip, view in zip(strips, views, strict=True)])


def exposure(frames: Frames, rng: Random) -> Frames:
    """A jump of up to a stop and a half either way, with a shift of the white balance."""
    gain = 2 ** (rng.choice([-1, 1]) * rng.uniform(0.3, 0.8) + rng.normal(0, 0.08, 3))
    return frames * gain ** _rise(frames, rng.choice([1, 1, 2, 6]), rng)


def lightning(frames: Frames, rng: Random) -> Frames:
    """Light from one side that flickers for up to half a second."""
    glow = np.exp(-((X - rng.random()) ** 2 + (Y - rng.random()) ** 2) / rng.uniform(0.1, 1))
    power, length = np.zeros((len(frames), 1, 1, 1)), rng.integers(2, 13)
    start = rng.integers(8, len(frames) - length - 7)
    power[start : start + length, 0, 0, 0] = rng.choice([0, 0.5, 1, 1], length)
    return 0.6 * frames + power * glow * (1.5 * frames + 60)


def title(frames: Frames, rng: Random) -> Frames:
    """Large letters that fade in, or a subtitle that appears at once."""
    letters, large = np.zeros((4 * HEIGHT, 4 * WIDTH), np.uint8), rng.random() < 0.6
    for line, text in enumerate(["The next", "morning"] if large else ["And where were you then?"]):
        place = (110, 130 + 65 * line) if large else (60, 262)
        cv2.putText(
            letters, text, place, cv2.FONT_HERSHEY_DUPLEX, 2 if large else 0.9, 255, 2 + 4 * large
        )
    cover = cv2.resize(letters, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)[..., None] / 255
    return frames + _rise(frames, rng.integers(6, 24) if large else 1, rng) * cover * (255 - frames)


def whip_pan(frames: Frames, rng: Random) -> Frames:
    """A window swings across the picture, with motion blur."""
    zoom, rise = rng.uniform(2, 3), _rise(frames, rng.integers(6, 21), rng).ravel()
    places = rise * rise * (3 - 2 * rise) * WIDTH * (zoom - 1)
    seen = []
    for frame, place, speed in zip(frames, places, np.gradient(places), strict=True):
        window = np.array([[zoom, 0, -place], [0, zoom, -HEIGHT * (zoom - 1) / 2]])
        view = cv2.warpAffine(frame, window, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
        seen.append(cv2.blur(view, (1 + round(speed / 2), 1)))
    return np.array(seen)


def blur(frames: Frames, rng: Random) -> Frames:
    """The focus is lost, and found again."""
    lost = np.sin(np.pi * _rise(frames, rng.integers(10, 24), rng).ravel())
    return np.array(
        [cv2.GaussianBlur(f, (0, 0), 0.1 + 4 * s) for f, s in zip(frames, lost, strict=True)]
    )


def dark(frames: Frames, rng: Random) -> Frames:
    return frames * rng.choice([1, 0.2])


class Recipe(NamedTuple):
    """Lengths are in frames of the footage, which is taken to have 25 a second."""

    join: Callable[[Frames, Frames, Random], Frames] | None = None
    overlaps: tuple[int, int] = (0, 0)
    nuisance: Callable[[Frames, Random], Frames] | None = None
    lengths: tuple[int, int] = (40, 60)
    speed: int = 1
    """Only every so many frames of the footage are used."""
    pictures: float = 25
    """Distinct pictures a second."""
    rate: int = 25


RECIPES = {
    "fast cutting, some shots dark": Recipe(nuisance=dark, lengths=(3, 12)),
    "short dissolves": Recipe(dissolve, (2, 19)),
    "long dissolves": Recipe(dissolve, (20, 40)),
    "fades": Recipe(fade, (8, 60)),
    "wipes": Recipe(wipe, (8, 30)),
    "pushes": Recipe(push, (8, 25)),
    "exposure jumps": Recipe(nuisance=exposure),
    "lightning": Recipe(nuisance=lightning),
    "titles": Recipe(nuisance=title),
    "whip pans": Recipe(nuisance=whip_pan),
    "lost focus": Recipe(nuisance=blur),
    "triple speed": Recipe(speed=3),
    "6 pictures a second at 30 fps": Recipe(pictures=6, rate=30),
    "5 fps": Recipe(pictures=5, rate=5),
    "dissolves at 10 fps": Recipe(dissolve, (12, 40), pictures=10, rate=10),
    "dissolves at 60 fps": Recipe(dissolve, (6, 40), rate=60),
    "lightning at 60 fps": Recipe(nuisance=lightning, rate=60),
    "one mixed frame": Recipe(dissolve, (1, 1)),
    "one mixed frame, triple speed": Recipe(dissolve, (1, 1), speed=3),
}


def _shots(
    videos: list[list[Frames]], lengths: Frames, recipe: Recipe, rng: Random
) -> Iterator[Frames]:
    """Each from another video, reversing at its ends."""
    for video, length in zip(rng.permutation(len(videos)), lengths, strict=False):
        shot = videos[video][rng.integers(len(videos[video]))]
        order = np.r_[: len(shot), len(shot) - 2 : 0 : -1]
        places = rng.integers(len(order)) + recipe.speed * np.arange(length)
        frames = shot[order.take(places, mode="wrap")].astype(np.float32)
        yield recipe.nuisance(frames, rng) if recipe.nuisance else frames


def render(
    videos: list[list[Frames]], recipe: Recipe, rng: Random
) -> tuple[Frames, list[tuple[int, int]]]:
    """The frames of one edit, and the first and last frame at which each boundary is right."""
    overlaps = np.r_[0, rng.integers(*recipe.overlaps, SHOTS_PER_EDIT - 1, endpoint=True), 0]
    lengths = rng.integers(*recipe.lengths, SHOTS_PER_EDIT) + overlaps[:-1] + overlaps[1:]
    shots = _shots(videos, lengths, recipe, rng)
    frames, spans = list(next(shots)), []
    for shot, overlap in zip(shots, overlaps[1:-1], strict=True):
        spans.append((len(frames) - overlap, len(frames)))
        if recipe.join:
            frames[-overlap:] = recipe.join(np.array(frames[-overlap:]), shot[:overlap], rng)
        frames += list(shot[overlap:])
    pictures = np.arange(len(frames) * recipe.rate // 25) * recipe.pictures // recipe.rate
    shown = (pictures * 25 // recipe.pictures).astype(int)
    changes = [tuple(np.searchsorted(shown, span).tolist()) for span in spans]
    return np.clip(np.array(frames)[shown] + 0.5, 0, 255).astype(np.uint8), changes


def write_remixes(
    videos: list[list[Frames]], folder: Path, kind: str, count: int, seed: int = 1
) -> Iterator[Edit]:
    """Write `count` edits of one kind."""
    recipe = RECIPES[kind]
    for number in range(count):
        rng = np.random.default_rng([seed, list(RECIPES).index(kind), number])
        frames, changes = render(videos, recipe, rng)
        path = folder / f"{kind} {number}.mp4"
        write_video(path, frames, recipe.rate, crf="18")
        yield Edit(path, changes)
