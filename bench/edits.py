"""Edits with known shot changes, generated from the clips in `DATA/regions`.

The detector's constants were chosen on the "tuning" split, which shares neither clips nor seeds
with the "held-out" one.
"""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

HEIGHT, WIDTH = 144, 256
SPLITS = ("tuning", "held-out")
SHOTS_PER_EDIT = 8


@dataclass(frozen=True)
class Recipe:
    """How likely each effect is, for each join, shot or edit."""

    lengths: tuple[int, int] = (8, 50)
    dissolve: float = 0
    fade: float = 0
    similar: float = 0
    flash: float = 0
    pan: float = 0
    bars: float = 0
    repeats: float = 0
    dark: float = 0
    grey: float = 0
    tiny: float = 0
    short_ends: float = 0
    relight: float = 0
    caption: float = 0
    lens: float = 0
    drift: float = 0


RECIPES = {
    "hard cuts": Recipe(),
    "8-frame shots": Recipe(lengths=(8, 8)),
    "cut near an end": Recipe(short_ends=1),
    "similar shots": Recipe(similar=1),
    "dissolves": Recipe(dissolve=1),
    "fades": Recipe(fade=1),
    "flashes": Recipe(flash=1),
    "fast pans": Recipe(lengths=(20, 50), pan=1),
    "black bars": Recipe(bars=1, dissolve=0.2, fade=0.1),
    "repeated frames": Recipe(repeats=1, dissolve=0.2, fade=0.1),
    "dark": Recipe(dark=1, dissolve=0.2, fade=0.1),
    "grey": Recipe(grey=1, dissolve=0.2, fade=0.1),
    "tiny": Recipe(tiny=1, dissolve=0.2, fade=0.1),
    "mixed": Recipe(
        dissolve=0.2, fade=0.15, similar=0.1, flash=0.25, pan=0.25, bars=0.3, repeats=0.15
    ),
    "changes of light": Recipe(lengths=(20, 50), relight=1),
    "captions": Recipe(lengths=(20, 50), caption=1),
    "zoom and focus": Recipe(lengths=(20, 50), lens=1),
    "long moving shots": Recipe(lengths=(100, 200), drift=0.6, dissolve=0.3),
}


class Edit(NamedTuple):
    path: Path
    changes: list[tuple[int, int]]
    """For each shot change, the first and last frame at which a boundary is right."""


@functools.cache
def _picture(path: Path) -> np.ndarray:
    return cv2.resize(
        cv2.imread(str(path), cv2.IMREAD_COLOR_RGB),
        (2 * WIDTH, 2 * HEIGHT),
        interpolation=cv2.INTER_AREA,
    )


def _view(picture: np.ndarray, zoom: float, x: float, y: float) -> np.ndarray:
    """A window on a picture, with x and y from 0 to 1 across the room that the zoom leaves."""
    room = 1 - 1 / zoom
    window = np.array([[1 / zoom, 0, x * room * 2 * WIDTH], [0, 1 / zoom, y * room * 2 * HEIGHT]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    view = cv2.warpAffine(picture, window, picture.shape[1::-1], flags=flags, borderMode=1)
    return cv2.resize(view, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA).astype(np.float32)


def _footage(clip: list[Path], length: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Frames from a random start, at natural or double speed, reversing at the clip's ends."""
    there_and_back = clip + clip[-2:0:-1]
    start, speed = rng.integers(len(there_and_back)), rng.choice([1, 1, 1, 2])
    return [
        _picture(there_and_back[(start + speed * t) % len(there_and_back)]) for t in range(length)
    ]


def _pan(pictures: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Swing a window across the picture by 1 to 2 of its widths in 6 to 20 frames, with blur."""
    zoom, duration = rng.uniform(2, 3), rng.integers(6, 21)
    start, backward = rng.integers(len(pictures) - duration + 1), rng.random() < 0.5
    eased, shutter = rng.random() < 0.5, rng.choice([0, 0.5])
    frames = []
    for t, picture in enumerate(pictures):
        x = np.clip((t + np.linspace(0, shutter, 8) - start) / duration, 0, 1)
        x = x * x * (3 - 2 * x) if eased else x
        places = np.unique(1 - x if backward else x)
        frames.append(np.mean([_view(picture, zoom, place, 0.5) for place in places], axis=0))
    return frames


def _drift(pictures: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Let a window wander over the picture, as a hand-held camera would."""
    zoom, periods, phases = rng.uniform(1.3, 2.5), rng.uniform(60, 400, 2), rng.random(2)
    places = 0.5 + 0.5 * np.sin(2 * np.pi * (np.arange(len(pictures))[:, None] / periods + phases))
    return [_view(picture, zoom, *place) for picture, place in zip(pictures, places, strict=True)]


def _flash(frames: list[np.ndarray], rng: np.random.Generator) -> None:
    """Brighten 1 to 3 frames inside a shot, by gain or towards white, steadily or dying away."""
    length = rng.integers(1, 4)
    start, fading = rng.integers(2, len(frames) - length - 1), rng.choice([1, 0.5])
    power, by_gain = min(1, rng.uniform(0.4, 1.2)), rng.random() < 0.5
    for t in range(length):
        frame = frames[start + t]
        lit = np.minimum(255, 4 * frame + 40) if by_gain else 255
        frames[start + t] = frame + power * fading**t * (lit - frame)


def _ramp(length: int, durations: list[int], rng: np.random.Generator) -> np.ndarray:
    """A rise from 0 to 1, or the fall back, somewhere inside a shot."""
    duration = rng.choice(durations)
    start = rng.integers(2, length - duration - 1)
    ramp = np.clip((np.arange(length) - start) / duration, 0, 1).astype(np.float32)
    return ramp if rng.random() < 0.5 else 1 - ramp


def _relight(frames: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Change the exposure by up to a factor of two, at once or gradually."""
    gain, ramp = rng.uniform(0.5, 0.85), _ramp(len(frames), [1, 4, 8, 16], rng)
    return [frame * gain**share for frame, share in zip(frames, ramp, strict=True)]


def _caption(frames: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Show a line of text, bare or on a band, at once or gradually."""
    band, shown = rng.random() < 0.5, []
    for frame, share in zip(frames, _ramp(len(frames), [1, 1, 8], rng), strict=True):
        titled = np.clip(frame, 0, 255).astype(np.uint8)
        if band:
            titled[112:134, 10:-10] = (20, 40, 140)
        cv2.putText(titled, "The next morning", (30, 129), cv2.FONT_HERSHEY_DUPLEX, 0.6, (255,) * 3)
        shown.append(frame + share * (titled - frame))
    return shown


def _lens(pictures: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Zoom by a factor of two, or lose the focus."""
    steps = zip(pictures, _ramp(len(pictures), [8, 12, 16], rng).tolist(), strict=True)
    if rng.random() < 0.5:
        return [_view(picture, 2**share, 0.5, 0.5) for picture, share in steps]
    return [
        cv2.GaussianBlur(_view(picture, 1, 0, 0), (0, 0), 0.1 + 4 * share)
        for picture, share in steps
    ]


def _with_bars(frames: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Letterbox, pillarbox, upright phone video, or bars all round."""
    top, left = rng.choice([(18, 0), (30, 0), (0, 32), (0, 87), (28, 50)])
    size = (WIDTH - 2 * left, HEIGHT - 2 * top)
    bars = ((top, top), (left, left), (0, 0))
    return [np.pad(cv2.resize(frame, size, interpolation=cv2.INTER_AREA), bars) for frame in frames]


def _shots(
    clips: list[list[Path]], lengths: list[int], recipe: Recipe, rng: np.random.Generator
) -> Iterator[list[np.ndarray]]:
    repeat = rng.choice([1.25, 2, 2.5, 3]) if rng.random() < recipe.repeats else 1
    order = iter(rng.permutation(len(clips)))
    clip, close = clips[next(order)], False
    for length in lengths:
        # A similar shot is another moment of the same clip, closer or wider than the one before.
        similar = rng.random() < recipe.similar
        clip, close = (clip, not close) if similar else (clips[next(order)], False)
        pictures = _footage(clip, length, rng)
        if length >= 20 and rng.random() < recipe.pan:
            frames = _pan(pictures, rng)
        elif rng.random() < recipe.drift:
            frames = _drift(pictures, rng)
        elif rng.random() < recipe.lens:
            frames = _lens(pictures, rng)
        else:
            framing = (rng.uniform(1.2, 1.8) if close else 1, rng.random(), rng.random())
            frames = [_view(picture, *framing) for picture in pictures]
        frames = [frames[int(t // repeat * repeat)] for t in range(length)]
        if rng.random() < recipe.relight:
            frames = _relight(frames, rng)
        if rng.random() < recipe.caption:
            frames = _caption(frames, rng)
        if length >= 8 and rng.random() < recipe.flash:
            _flash(frames, rng)
        yield frames


def _join(rng: np.random.Generator, recipe: Recipe) -> tuple[np.ndarray, np.ndarray, float]:
    """The weights of the old and new shot through a join, and the level that makes up the rest."""
    choice = rng.random()
    if choice < recipe.dissolve:
        ramp = np.linspace(0, 1, rng.choice([4, 6, 8, 10, 12, 16, 20, 25, 30, 48]) + 2)[1:-1]
        return 1 - ramp, ramp, 0
    if choice < recipe.dissolve + recipe.fade:
        ramp = np.linspace(0, 1, rng.choice([4, 6, 8, 12, 16, 25]) + 1)[:-1]
        sides = rng.choice(["both", "both", "both", "both", "out", "in"])
        down, up = ramp[: 1 if sides == "in" else None], ramp[1 : 1 if sides == "out" else None]
        hold = np.zeros(rng.choice([0, 0, 3, 10]))
        old = np.concatenate([down[::-1], hold, 0 * up])
        return old, np.concatenate([0 * down, hold, up]), rng.choice([0, 0, 0, 255])
    return np.zeros(0), np.zeros(0), 0


def render(
    clips: list[list[Path]], recipe: Recipe, rng: np.random.Generator
) -> tuple[list[np.ndarray], list[tuple[int, int]]]:
    """The frames of one edit, and its shot changes."""
    joins = [_join(rng, recipe) for _ in range(SHOTS_PER_EDIT - 1)]
    overlaps = [0, *(len(old) for old, _, _ in joins), 0]
    lengths = rng.integers(*recipe.lengths, SHOTS_PER_EDIT, endpoint=True)
    if rng.random() < recipe.short_ends:
        lengths[[0, -1]] = rng.integers(2, 6, 2)
    shots = _shots(clips, list(lengths + overlaps[:-1] + overlaps[1:]), recipe, rng)
    frames, changes = next(shots), []
    for shot, (old, new, level) in zip(shots, joins, strict=True):
        start = len(frames) - len(old)
        changes.append((start, len(frames)))
        for t, (before, after) in enumerate(zip(old, new, strict=True)):
            rest = (1 - before - after) * level
            frames[start + t] = (before * frames[start + t] + after * shot[t] + rest).astype("f4")
        frames += shot[len(old) :]
    if rng.random() < recipe.dark:
        gain = np.float32(rng.uniform(0.1, 0.25))
        frames = [gain * frame + 2 * rng.standard_normal(frame.shape, "f4") for frame in frames]
    if rng.random() < recipe.grey:
        frames = [frame.mean(axis=2, keepdims=True).repeat(3, axis=2) for frame in frames]
    if rng.random() < recipe.bars:
        frames = _with_bars(frames, rng)
    if rng.random() < recipe.tiny:
        frames = [cv2.resize(frame, (32, 18), interpolation=cv2.INTER_AREA) for frame in frames]
    return [np.clip(frame + 0.5, 0, 255).astype(np.uint8) for frame in frames], changes


def write_video(
    path: Path, frames: Iterable[np.ndarray], rate: int = 25, codec: str = "libx264", **options: str
) -> None:
    """Encode RGB frames, with key frames that ignore the cuts."""
    with av.open(path, "w") as container:
        x264 = {"preset": "veryfast", "sc_threshold": "0"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate, {"g": "60", **x264, **options})
        stream.codec_context.thread_count = 1
        for index, frame in enumerate(frames):
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())


def clips_of(data: Path) -> list[list[Path]]:
    """Each clip's frames, in order."""
    return [sorted(folder.glob("*.jpg")) for folder in sorted(data.glob("regions/*/frames"))]


def write_edits(data: Path, folder: Path, split: str, kind: str, count: int) -> Iterator[Edit]:
    """Write `count` edits of one kind. The splits take alternate clips."""
    half = SPLITS.index(split)
    for seed in range(count):
        rng = np.random.default_rng([half, list(RECIPES).index(kind), seed])
        frames, changes = render(clips_of(data)[half::2], RECIPES[kind], rng)
        path = folder / f"{split} {kind} {seed}.mp4"
        write_video(path, frames)
        yield Edit(path, changes)
