"""`reelcut events` on H.264 beside `scenedetect detect-content`, and on two hours of video."""

import json
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np

from bench.data import region_clips, run
from bench.edits import write_video
from bench.measure import Cost, print_table, process_cost

N_FRAMES, RATE = 2000, 25
LONG_FRAMES = 2 * 3600 * RATE
VIDEOS = ("bikes 1080p", "DAVIS 1080p", "DAVIS 360p", "DAVIS 180p")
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
    """Write `N_FRAMES` of one of `VIDEOS`, and the first frame of each shot beside it."""
    footage, lines = name.split()
    height, starts = int(lines.removesuffix("p")), []

    def frames() -> Iterator[np.ndarray]:
        count = 0
        for shot in bikes_shots(data) if footage == "bikes" else davis_shots(data):
            starts.append(count)
            count += len(shot)
            yield from (cv2.resize(frame, (height * 16 // 9, height)) for frame in shot)

    write_video(folder / f"{name}.mp4", islice(frames(), N_FRAMES))
    np.savetxt(folder / f"{name}.txt", starts, "%d")


def write_long(short: Path, long: Path) -> None:
    """Loop a video for two hours, without encoding it again."""
    offsets = np.arange(0, LONG_FRAMES, N_FRAMES)
    starts = offsets[:, None] + np.loadtxt(short.with_suffix(".txt"), int)
    np.savetxt(long.with_suffix(".txt"), starts.ravel(), "%d")
    with av.open(long, "w") as output:
        for loop in range(len(offsets)):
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


def run_reelcut(video: Path) -> tuple[Cost, str]:
    """What the command cost, and how its boundaries compare with the cuts."""
    output = video.with_suffix(".json")
    cost = process_cost(PROGRAMS / "reelcut", "events", video, "-o", output, "--force")
    found = set(json.loads(output.read_text())["boundaries"])
    cuts = set(np.loadtxt(video.with_suffix(".txt"), int)[1:].tolist())
    return cost, f"{len(found & cuts)} of {len(cuts)}, {len(found - cuts)} false"


def beside_peer(video: Path) -> list[object]:
    peer = PROGRAMS / "scenedetect", "-q", "-i", video, "detect-content"
    runs = [(run_reelcut(video), process_cost(*peer)) for _ in range(REPEATS)]
    (ours, cuts), theirs = map(min, zip(*runs, strict=True))
    return [
        video.stem,
        f"{video.stat().st_size * 8e-6 * RATE / N_FRAMES:.1f}",
        f"{ours.seconds:.1f} s, {ours.megabytes:.0f} MB",
        f"{theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB",
        f"{theirs.seconds / ours.seconds:.2f}x",
        cuts,
    ]


def print_tables(folder: Path) -> None:
    print_table(
        f"{N_FRAMES:,} frames of H.264: CPU time and peak memory of the whole process",
        ["Video", "Mbit/s", "reelcut", "PySceneDetect", "Speed", "Exact cuts"],
        (beside_peer(folder / f"{name}.mp4") for name in VIDEOS),
    )
    cost, cuts = run_reelcut(folder / "long.mp4")
    print_table(
        f"Two hours of {VIDEOS[-1]}",
        ["Frames", "CPU s", "Peak MB", "Exact cuts"],
        [[f"{LONG_FRAMES:,}", round(cost.seconds), round(cost.megabytes), cuts]],
    )


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as worker:  # The encoder's memory must not count as ours.
            for video in VIDEOS:
                worker.submit(write_input, data, folder, video).result()
            worker.submit(write_long, folder / f"{VIDEOS[-1]}.mp4", folder / "long.mp4").result()
        print_tables(folder)


if __name__ == "__main__":
    run(main)
