"""Inputs of any size for the breadth benchmark. None of them was used to choose a constant.

    python -m bench.inputs PATH

The name says what to make: `video-720x300.mp4` has 300 frames that are 720 high, and
`steps-10000x64.csv` has 10,000 rows of 64 columns.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
import tifffile
from PIL import Image
from sklearn.datasets import load_sample_images

SHOT = 40  # Frames.


def footage(height: int, count: int) -> Iterator[np.ndarray]:
    """Pans across two photos, with a patch of the other photo moving over each."""
    width = round(height * 8 / 9) * 2
    photos = [cv2.resize(one, (2 * width, 2 * height)) for one in load_sample_images().images]
    for index in range(count):
        shot, step = divmod(index, SHOT)
        top, left = (shot * 7 % 10) * height // 10, (shot * 3 % 8) * width // 10
        left += step * width // 400
        frame = photos[shot % 2][top : top + height, left : left + width].copy()
        side, x = height // 3, width // 5 + step * width // 100
        frame[side : 2 * side, x : x + side] = photos[1 - shot % 2][
            height : height + side, width - side : width
        ]
        yield frame


def steps(count: int, width: int) -> np.ndarray:
    """Noise around a level that changes every 200 rows."""
    rng = np.random.default_rng(7)
    levels = rng.normal(0, 2, (count // 200 + 1, width)).astype(np.float32)
    return levels.repeat(200, axis=0)[:count] + rng.standard_normal((count, width), np.float32)


def make(path: Path) -> None:
    kind, first, second = re.split("[-x]", path.stem)
    first, second = int(first), int(second)
    if kind == "video":
        _write_video(path, first, second)
    elif kind == "photos":
        _write_photos(path, first, second)
    elif kind == "stack":
        save = np.save if path.suffix == ".npy" else tifffile.imwrite
        save(path, np.stack(list(footage(first, second))))
    elif kind == "labels":
        np.save(path, np.stack([frame[..., 1] // 16 for frame in footage(first, second)]))
    elif kind == "boundaries":
        np.savetxt(path, np.arange(1, first + 1) * second, "%d")
    elif path.suffix == ".csv":
        np.savetxt(path, steps(first, second), "%.5f", ",")
    else:
        (np.save if path.suffix == ".npy" else np.savez)(path, steps(first, second))


def _write_video(path: Path, height: int, count: int) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "veryfast"})
        codec = stream.codec_context
        codec.height, codec.width = next(footage(height, 1)).shape[:2]
        for frame in footage(height, count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


def _write_photos(folder: Path, height: int, count: int) -> None:
    """Two shots of grainy JPEGs, then links to them."""
    folder.mkdir()
    grain = None
    for index, frame in enumerate(footage(height, min(count, 2 * SHOT))):
        if grain is None:
            grain = np.random.default_rng(7).integers(0, 10, frame.shape, np.uint8)
        Image.fromarray(cv2.add(frame, grain)).save(folder / f"IMG_{index}.jpg", quality=92)
    for index in range(2 * SHOT, count):
        os.link(folder / f"IMG_{index % (2 * SHOT)}.jpg", folder / f"IMG_{index}.jpg")


if __name__ == "__main__":
    make(Path(sys.argv[1]))
