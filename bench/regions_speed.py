"""Speed and memory of the default regions method, beside scikit-image's SLIC."""

import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from bench.data import Clip, run
from bench.measure import cpu_seconds, print_table, process_cost

SLIC_CLIPS = ("davis-dog", "davis-bmx-trees", "bms-cars4")
N_FRAMES = 10
CUT_FRAMES = (10, 100)
# Width, height and frames of the videos for the whole command, and its further options.
RUNS = [
    ((640, 480, 10), []),
    ((640, 480, 100), []),
    ((640, 480, 1000), []),
    ((640, 480, 100), ["-n", "400"]),
    ((640, 480, 1000), ["-n", "400"]),
    ((640, 480, 1000), ["--threads", "2"]),
    ((1920, 1080, 100), []),
    ((1920, 1080, 100), ["--threads", "2"]),
    ((3840, 2160, 100), []),
]
MAKE_VIDEO = "import sys, bench.regions_speed as b; b.make_video(*sys.argv[1:])"


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "`reelcut regions VIDEO -o labels.tif`, whole process",
            ["Video", "Frames", "Options", "CPU s", "Wall s", "Frames a second", "Peak MB"],
            _command_rows(data, Path(folder)),
        )
    print_table(
        f"CPU seconds for {N_FRAMES} frames in memory, flow included",
        ["Clip", "Size", "SLIC, 400", "Automatic", "Ratio", "400 regions", "Ratio"],
        (_beside_slic(Clip(data / "regions" / name)) for name in SLIC_CLIPS),
    )
    print_table(
        "CPU seconds to cut 400 regions to 30",
        ["Frames of 640x480", "`cut`", "Asking for 30"],
        (_cut(Clip(data / "regions" / "bms-cars4"), n_frames) for n_frames in CUT_FRAMES),
    )


def make_video(folder: str, path: str, width: str, height: str, n_frames: str) -> None:
    """Play a clip to and fro. It runs in a process of its own, which keeps this one small."""
    import av

    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = int(width), int(height)
        for frame in islice(_to_and_fro(Clip(Path(folder))), int(n_frames)):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


def _command_rows(data: Path, folder: Path) -> Iterator[list[object]]:
    cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    for number, ((width, height, n_frames), options) in enumerate([RUNS[0], *RUNS]):
        video = folder / f"{width}-{n_frames}.mp4"
        if not video.exists():
            clip = data / "regions" / "bms-cars4"
            process_cost(sys.executable, "-c", MAKE_VIDEO, clip, video, width, height, n_frames)
        command = ["regions", video, "-o", folder / "labels.tif", "--force", *options]
        start = time.perf_counter()
        seconds, megabytes = process_cost(sys.executable, "-m", "reelcut", *command, env=cache)
        wall = time.perf_counter() - start
        note = " ".join(options) if number else "first run, which compiles"
        figures = f"{seconds:.1f}", f"{wall:.1f}", f"{n_frames / wall:.0f}", round(megabytes)
        yield [f"{width}x{height}", n_frames, note, *figures]


def _beside_slic(clip: Clip) -> list[str]:
    from skimage.segmentation import slic

    from reelcut import segment_regions

    frames = clip.frames(N_FRAMES)
    peer = cpu_seconds(partial(slic, frames, n_segments=400, compactness=10, channel_axis=-1), 2)
    row = [clip.name, f"{frames.shape[2]}x{frames.shape[1]}", f"{peer:.2f}"]
    for count in None, 400:
        ours = cpu_seconds(partial(segment_regions, frames, n_regions=count))
        row += [f"{ours:.3f}", f"{peer / ours:.1f}x"]
    return row


def _cut(clip: Clip, n_frames: int) -> list[object]:
    from reelcut import segment_regions

    frames = list(islice(_to_and_fro(clip), n_frames))
    cut = cpu_seconds(partial(segment_regions(frames, n_regions=400).cut, 30))
    return [n_frames, cut, cpu_seconds(partial(segment_regions, frames, n_regions=30), 1)]


def _to_and_fro(clip: Clip) -> Iterator[np.ndarray]:
    frames = list(clip.frames())
    return cycle(frames + frames[-2:0:-1])


if __name__ == "__main__":
    run(main)
