"""Feed each reader damaged copies of files made here.

    python -m bench.damage [COPIES] [WORD ...]

Words choose the files whose names hold them. A copy must be refused with a `ReelcutError`, read
with its damage named, or read whole. Each kind runs in a process of its own under caps on time
and memory, so that a crash or a hang ends the run.
"""

import multiprocessing
import resource
import signal
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from bench.measure import print_table
from reelcut.errors import DamageWarning, ReelcutError
from reelcut.sources.opening import FeatureSource, open_source
from tests.media import shots, write_photo, write_video

SECONDS_A_COPY = 20
BYTES = 3 << 30
FRAMES = shots((12, 12), (48, 64))
VALUES = np.random.default_rng(0).normal(size=(len(FRAMES), 4)).round(3)
GROUPS = {"g": "8"}
HEVC = {"x265-params": "log-level=0:keyint=8:pools=none"}

MAKERS: dict[str, Callable[[Path], object]] = {
    "h264.mp4": lambda path: write_video(
        path, FRAMES, options=GROUPS, container_options={"movflags": "faststart"}
    ),
    "h264.mkv": lambda path: write_video(path, FRAMES, options=GROUPS, audio_seconds=1),
    "h264.ts": lambda path: write_video(path, FRAMES, options=GROUPS),
    "hevc.mov": lambda path: write_video(path, FRAMES, codec="libx265", options=HEVC),
    "vp9.webm": lambda path: write_video(path, FRAMES, codec="libvpx-vp9", options=GROUPS),
    "mjpeg.avi": lambda path: write_video(path, FRAMES, codec="mjpeg", pix_fmt="yuvj420p"),
    "mpeg2.ts": lambda path: write_video(path, FRAMES, codec="mpeg2video", options=GROUPS),
    "animated.webp": lambda path: Image.fromarray(FRAMES[0]).save(
        path, save_all=True, append_images=map(Image.fromarray, FRAMES[1:]), duration=40
    ),
    "stack.tif": lambda path: tifffile.imwrite(path, FRAMES, compression="zlib", metadata=None),
    "photo.jpg": lambda path: write_photo(path, FRAMES[0], captured="2024:01:01 10:00:00"),
    "photo.png": lambda path: write_photo(path, FRAMES[0], orientation=6),
    "features.npy": lambda path: np.save(path, VALUES),
    "features.npz": lambda path: np.savez_compressed(path, VALUES),
    "features.csv": lambda path: np.savetxt(path, VALUES, "%g", ",", header="a,b,c,d", comments=""),
}
# These record no length, so a copy cut between two rows or frames is an intact, shorter file.
OPEN_ENDED = {"h264.ts", "mpeg2.ts", "features.csv"}


def damaged(data: bytes, rng: np.random.Generator) -> tuple[str, bytes]:
    """Cut the end off, flip a few bits, or overwrite a run with zeros or noise."""
    copy = np.frombuffer(data, np.uint8).copy()
    start = int(rng.integers(len(copy)))
    run = copy[start : start + int(2 ** rng.uniform(2, 11))]
    how = str(rng.choice(["cut", "bits", "zeros", "noise"]))
    if how == "cut":
        copy = copy[:start]
    elif how == "bits":
        copy[rng.integers(len(copy), size=3)] ^= np.uint8(1 << rng.integers(8))
    else:
        run[:] = 0 if how == "zeros" else rng.integers(256, size=len(run))
    return how, copy.tobytes()


def read(path: Path) -> tuple[int, bool]:
    """Read a file to its end. Returns its length, and whether the result names any damage."""
    source = open_source(path)
    if isinstance(source, FeatureSource):
        timeline = source.timeline
        return len(source.values), bool(timeline.n_missing or timeline.skipped_lines)
    return len([frame.image((18, 32)) for frame in source.frames()]), source.timeline.partial


def outcomes(name: str, copies: int) -> Counter[str]:
    """Try damaged copies of one kind of file. Any error but ours ends the run."""
    resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
    warnings.simplefilter("ignore", DamageWarning)
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        MAKERS[name](path)
        data, whole = path.read_bytes(), read(path)[0]
        for seed in range(copies):
            how, copy = damaged(data, np.random.default_rng(seed))
            path.write_bytes(copy)
            signal.setitimer(signal.ITIMER_PROF, SECONDS_A_COPY)  # It ends the process.
            try:
                length, named = read(path)
            except ReelcutError:
                counts["refused"] += 1
                continue
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
            if named:
                counts["named"] += 1
            elif length < whole and not (how == "cut" and name in OPEN_ENDED):
                print(f"{name}: seed {seed} ({how}) is silently short", file=sys.stderr)
                counts["short"] += 1
            else:
                counts["read"] += 1
    return counts


def main(copies: int = 150, *words: str) -> None:
    def row(name: str) -> list[object]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            counts = process.submit(outcomes, name, copies).result()
        return [name, counts["refused"], counts["named"], counts["read"], counts["short"]]

    header = ["File", "Refused", "Damage named", "Read whole", "Silently short"]
    names = [name for name in MAKERS if not words or any(word in name for word in words)]
    print_table(f"{copies} damaged copies of each file", header, map(row, names))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
