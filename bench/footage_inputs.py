"""Reels of real programmes, and long shots made from real clips, whose answers are known."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

PROGRAMMES, MOST_FRAMES = 6, 900
# These are no one programme, or the later part of one, and are in no reel of the first kind.
OTHER_PARTS = [
    *((name, 0) for name in ("omni1_game", "omni3_action", "course_ngc", "wildlife", "yichen_021")),
    *((name, 0) for name in ("fade_examples", "handheld_report", "fireworks_logo", "slide_talk")),
    *((name, 900) for name in ("omni6_vlog", "omni8_concert", "course_news", "sintel_trailer")),
    ("student_wipes", 0),
]
FIXED_CAMERAS = "caviar1", "hallandmonitor", "highway", "highwayi"
RATE, SIZE = 12.5, (128, 96)


class Case(NamedTuple):
    kind: str
    frames: np.ndarray
    boundaries: list[int]


@cache
def decoded(path: Path, start: int, stop: int, size: tuple[int, int] = SIZE) -> np.ndarray:
    with av.open(path) as container:
        frames = islice(container.decode(video=0), start, stop)
        return np.stack(
            [f.to_ndarray(format="rgb24", width=size[0], height=size[1]) for f in frames]
        )


def shot_labels(data: Path) -> dict[str, dict]:
    return json.loads((data / "shots/labels.json").read_text(encoding="utf-8"))


def reels(data: Path, count: int, *, others: bool = False) -> Iterator[Case]:
    """Six programmes end to end. The boundaries are the joins."""
    parts = [(name[:-4], 0) for name, video in shot_labels(data).items() if video["one_programme"]]
    programmes = [
        decoded(data / f"shots/{name}.mp4", start, start + MOST_FRAMES, (256, 144))
        for name, start in (OTHER_PARTS if others else parts)
    ]
    rng = np.random.default_rng(0)
    for _ in range(count):
        chosen = [programmes[number] for number in rng.permutation(len(programmes))[:PROGRAMMES]]
        yield _joined("reel", chosen)


def dialogues(data: Path, count: int) -> Iterator[Case]:
    """Six scenes, in each of which two unrelated clips take turns for two or three rounds."""
    clips = [decoded(path, 0, 1000) for path in sorted(data.glob("objects/*.mp4"))]
    clips = [_to_and_fro(clip, 180 / RATE) for clip in clips]
    rng = np.random.default_rng(0)
    for _ in range(count):
        scenes = []
        for pair in rng.permutation(len(clips))[: 2 * PROGRAMMES].reshape(-1, 2):
            starts = 60 * np.arange(rng.integers(2, 4))
            turns = [clips[n][at : at + rng.integers(30, 60)] for at in starts for n in pair]
            scenes.append(np.concatenate(turns))
        yield _joined("dialogues", scenes)


def long_shots(data: Path) -> Iterator[Case]:
    """Uncut footage at `RATE`, with noise, and under steady and then drifting light."""
    rng = np.random.default_rng(0)
    for case in (*_fixed_cameras(data, rng), *_calm_shots(data)):
        for drift in 0.0, 0.35:
            yield case._replace(frames=_filmed(case.frames, drift, rng))


def _fixed_cameras(data: Path, rng: np.random.Generator) -> Iterator[Case]:
    """The empty view is each pixel's median over the frames in which nothing covers it."""
    leaves = decoded(data / "objects/fixed-highway.mp4", 0, 1000, (384, 288))[::2, :96, :128]
    for name in FIXED_CAMERAS:
        clip = decoded(data / f"objects/fixed-{name}.mp4", 0, 1000)[::2]
        masks = np.load(data / f"objects/fixed-{name}.npz")["truth"][::2]
        masks = np.array(
            [cv2.resize(mask, SIZE, interpolation=cv2.INTER_NEAREST) for mask in masks]
        )
        view = np.ma.median(np.ma.array(clip, mask=(masks > 0)[..., None].repeat(3, 3)), axis=0)
        view = view.data.astype(np.uint8)[None]
        clip = clip[len(clip) // 4 :]

        def empty(seconds: float, view: np.ndarray = view) -> np.ndarray:
            return _to_and_fro(view, seconds)

        def busy(seconds: float, clip: np.ndarray = clip) -> np.ndarray:
            return _to_and_fro(clip[rng.integers(len(clip) // 2) :], seconds)

        yield _joined("busy and empty", [empty(20), busy(25), empty(15), busy(40), empty(10)])
        yield _joined("busy and empty", [busy(30), empty(6), busy(12), empty(40), busy(8)])
        walk = busy(5)
        visit = np.concatenate([walk, _to_and_fro(walk[-3:][::-1], 15), walk[::-1]])
        yield _joined("a stop on the way", [empty(8), visit, empty(5), busy(6), empty(12)])
        turns = _joined("", [empty(15), busy(20), empty(15), busy(10), empty(10)])
        yield Case("far away", _inset(turns.frames, view), turns.boundaries)
        yield Case("beside leaves", _inset(turns.frames, leaves, 0.75), turns.boundaries)
        yield Case("a shaking camera", _shaken(turns.frames, rng), turns.boundaries)
        stay = np.concatenate([walk[:20], _to_and_fro(walk[19:20], 25)])
        yield _joined("it comes to stay", [empty(25), stay])
        distant = _inset(busy(50), view, 0.3)
        nearby = _inset(_to_and_fro(distant, 50), busy(50), 0.3)
        yield _joined("never empty, then busier", [distant, nearby])
        yield Case("a passer-by", np.concatenate([empty(30), busy(1), empty(40)]), [])
        yield Case("always busy", busy(90), [])
        yield Case("always empty", empty(90), [])


def _calm_shots(data: Path) -> Iterator[Case]:
    for name, start, stop in [
        ("course_news", 455, 858),
        ("course_news", 864, 1278),
        ("audrey", 49, 163),
        ("omni6_vlog", 721, 876),
        ("boat", 0, 181),
    ]:
        clip = decoded(data / f"shots/{name}.mp4", start, stop)[::2]
        yield Case("a speaker, or water", _to_and_fro(clip, 90), [])
        yield Case("the same, further off", _inset(_to_and_fro(clip, 90), clip[:1], 0.6), [])
    for name in "cam_pan", "course_soccer", "handheld_report":
        clip = decoded(data / f"shots/{name}.mp4", 100 * (name == "course_soccer"), 330)[::2]
        held = [_to_and_fro(clip[:1], 12), clip, _to_and_fro(clip[-1:], 12)]
        yield Case("a pan between holds", np.concatenate(held), [])
        back = np.concatenate([*held, clip[::-1], held[0]])
        back[:, :14] = back[:, -14:] = 0
        yield Case("a pan and back, with bars", back, [])


def _to_and_fro(clip: np.ndarray, seconds: float) -> np.ndarray:
    both = np.concatenate([clip, clip[::-1]])
    return both[np.arange(round(seconds * RATE)) % len(both)]


def _inset(frames: np.ndarray, around: np.ndarray, scale: float = 0.5) -> np.ndarray:
    whole = _to_and_fro(around, len(frames) / RATE)
    for outer, frame in zip(whole, frames, strict=True):
        small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        outer[-small.shape[0] :, -small.shape[1] :] = small
    return whole


def _shaken(frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """By about a 500th of the width, as on a pole in the wind."""
    moves = (np.c_[np.eye(2), rng.normal(0, SIZE[0] / 500, 2)] for _ in frames)
    return np.array(
        [
            cv2.warpAffine(frame, move, SIZE, borderMode=cv2.BORDER_REPLICATE)
            for frame, move in zip(frames, moves, strict=True)
        ]
    )


def _joined(kind: str, parts: list[np.ndarray]) -> Case:
    return Case(kind, np.concatenate(parts), np.cumsum([len(part) for part in parts])[:-1].tolist())


def _filmed(frames: np.ndarray, drift: float, rng: np.random.Generator) -> np.ndarray:
    """With a sensor's noise, and the soft shadow of a cloud that passes every 40 seconds."""
    across = np.linspace(0, 2, SIZE[0], dtype=np.float32)[:, None]
    noise = rng.normal(0, 3, (37, *frames.shape[1:])).astype(np.float32)
    filmed = np.empty_like(frames)
    for t, frame in enumerate(frames):
        light = 1 - drift * np.sin(across / 2 + np.pi * t / RATE / 40) ** 2
        filmed[t] = (frame * light + noise[rng.integers(len(noise))]).clip(0, 255)
    return filmed
