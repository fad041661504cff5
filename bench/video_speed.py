"""`reelcut events` beside `scenedetect detect-content` and ffmpeg's `scdet`, and on two hours."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from bench.data import region_clips, run
from bench.edits import write_video
from bench.measure import print_table, process_cost

N_FRAMES, RATE = 2000, 25
ENCODERS = {
    "veryfast": {},
    "medium": {"preset": "medium"},
    "slower": {"preset": "slower"},
    "no-B-frames": {"bf": "0"},
    "HEVC": {"codec": "libx265", "preset": "superfast", "x265-params": "log-level=0:scenecut=0"},
    "VP9": {"codec": "libvpx-vp9", "deadline": "realtime", "cpu-used": "8", "b": "600k"},
}
# The footage, its height, the encoder, and how many times its `N_FRAMES` are played.
VIDEOS = [
    "bikes 1080p veryfast 1",
    "DAVIS 1080p veryfast 1",
    "DAVIS 360p veryfast 5",
    *(f"bikes 360p {encoder} 5" for encoder in ENCODERS),
    "DAVIS 180p veryfast 1",
]
TWO_HOURS = f"DAVIS 180p veryfast {2 * 3600 * RATE // N_FRAMES}"
REPEATS = 2
PROGRAMS = Path(sys.executable).parent


def bikes_shots(data: Path) -> Iterator[list[np.ndarray]]:
    """A real edit, again and again."""
    with av.open(data / "cuts/bikes.mp4") as source:
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in source.decode(video=0)])
    yield from cycle(map(list, np.split(frames, np.loadtxt(data / "cuts/bikes.txt", int))))


def davis_shots(data: Path) -> Iterator[list[np.ndarray]]:
    """Shots of 1 to 6 seconds, with much detail and motion. Each clip plays to and fro."""
    rng = np.random.default_rng(0)
    for clip in cycle(region_clips(data, "davis")):
        frames = list(clip.frames())
        yield list(islice(cycle(frames + frames[-2:0:-1]), rng.integers(RATE, 6 * RATE)))


def write_input(data: Path, folder: Path, name: str) -> None:
    """Write one of `VIDEOS`, and the first frame of each shot beside it."""
    footage, lines, encoder, plays = name.split()
    height, starts, once = int(lines.removesuffix("p")), [], folder / "once.mp4"

    def frames() -> Iterator[np.ndarray]:
        count = 0
        for shot in bikes_shots(data) if footage == "bikes" else davis_shots(data):
            starts.append(count)
            count += len(shot)
            yield from (cv2.resize(frame, (height * 16 // 9, height)) for frame in shot)

    write_video(once, islice(frames(), N_FRAMES), **ENCODERS[encoder])
    offsets = N_FRAMES * np.arange(int(plays))
    np.savetxt(folder / f"{name}.txt", (offsets[:, None] + starts).ravel(), "%d")
    write_looped(once, folder / f"{name}.mp4", int(plays))


def write_looped(short: Path, long: Path, plays: int) -> None:
    """Repeat a video without encoding it again."""
    with av.open(long, "w") as output:
        for loop in range(plays):
            with av.open(short) as source:
                video = source.streams.video[0]
                if loop == 0:
                    stream = output.add_stream_from_template(video)
                for packet in source.demux(video):
                    if packet.size:
                        packet.pts += loop * video.duration
                        packet.dts += loop * video.duration
                        packet.stream = stream
                        output.mux(packet)


class Run(NamedTuple):
    seconds: float
    megabytes: float
    wall_seconds: float


def timed(*command: object) -> Run:
    start = time.perf_counter()
    return Run(*process_cost(*command), time.perf_counter() - start)


def run_reelcut(video: Path, threads: int = 1) -> tuple[Run, str]:
    """What the command cost, and how its boundaries compare with the cuts."""
    output = video.with_suffix(".json")
    options = "-o", output, "--force", "--threads", threads
    cost = timed(PROGRAMS / "reelcut", "events", video, *options)
    found = set(json.loads(output.read_text())["boundaries"])
    cuts = set(np.loadtxt(video.with_suffix(".txt"), int)[1:].tolist())
    return cost, f"{len(found & cuts)} of {len(cuts)}, {len(found - cuts)} false"


def beside_peers(video: Path) -> list[object]:
    """The peers take both cores, as they do by default."""
    scenedetect = PROGRAMS / "scenedetect", "-q", "-i", video, "detect-content"
    scdet = "ffmpeg", "-nostdin", "-v", "error", "-i", video, "-vf", "scdet", "-f", "null", "-"
    runs = []
    for _ in range(REPEATS):
        (one, cuts), (two, same_cuts) = run_reelcut(video), run_reelcut(video, threads=2)
        assert cuts == same_cuts
        runs.append([one, two, timed(*scenedetect), timed(*scdet)])
    one, two, python, ffmpeg = (Run(*each) for each in np.min(runs, axis=0))
    *words, plays = video.stem.split()
    n_frames, fastest = int(plays) * N_FRAMES, min(python.wall_seconds, ffmpeg.wall_seconds)
    return [
        " ".join(words),
        f"{n_frames:,}",
        f"{video.stat().st_size * 8e-6 * RATE / n_frames:.1f}",
        f"{one.seconds:.1f} s, {one.megabytes:.0f} MB",
        f"{python.seconds:.1f} s, {python.seconds / one.seconds:.2f}x",
        f"{ffmpeg.seconds:.1f} s, {ffmpeg.seconds / one.seconds:.2f}x",
        f"{two.wall_seconds:.1f} s",
        f"{fastest:.1f} s, {fastest / two.wall_seconds:.2f}x",
        cuts,
    ]


def print_tables(folder: Path) -> None:
    cpu, wall = ["reelcut", "PySceneDetect", "scdet"], ["Two threads", "Faster peer"]
    print_table(
        "The whole process: CPU time, then wall time on two cores",
        ["Video", "Frames", "Mbit/s", *cpu, *wall, "Exact cuts"],
        (beside_peers(folder / f"{name}.mp4") for name in VIDEOS),
    )
    cost, cuts = run_reelcut(folder / f"{TWO_HOURS}.mp4")
    print_table(
        "Two hours of 180p",
        ["CPU s", "Peak MB", "Exact cuts"],
        [[round(cost.seconds), round(cost.megabytes), cuts]],
    )


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as worker:  # The encoder's memory must not count as ours.
            for video in [*VIDEOS, TWO_HOURS]:
                worker.submit(write_input, data, folder, video).result()
        print_tables(folder)


if __name__ == "__main__":
    run(main)
