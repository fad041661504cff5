"""`reelcut events` on 1080p H.264 beside `scenedetect detect-content`, and on two hours of video."""

import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np

from bench.data import run
from bench.edits import write_video
from bench.measure import print_table, process_cost

N_FRAMES = 2000
LONG_FRAMES = 2 * 3600 * 25
SIZES = {"1080p": (1920, 1080), "360p": (640, 360), "180p": (320, 180)}
REPEATS = 2


def shot_lengths() -> list[int]:
    """Shots of 1 to 6 seconds that add up to `N_FRAMES`."""
    ends = np.cumsum(np.random.default_rng(0).integers(25, 150, N_FRAMES // 25))
    return np.diff([0, *ends[ends < N_FRAMES - 25], N_FRAMES]).tolist()


def write_inputs(data: Path, folder: Path) -> None:
    """Cut the DAVIS clips together at each size, and loop the smallest for two hours."""
    clips = [sorted(clip.glob("*.jpg")) for clip in sorted(data.glob("regions/davis-*/frames"))]
    paths = [
        path
        for clip, length in zip(cycle(clips), shot_lengths())
        for path in islice(cycle(clip + clip[-2:0:-1]), length)
    ]
    for name, size in SIZES.items():
        frames = (cv2.resize(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), size) for path in paths)
        write_video(folder / f"{name}.mp4", frames)
    with av.open(folder / "long.mp4", "w") as output:
        for loop in range(LONG_FRAMES // N_FRAMES):
            with av.open(folder / "180p.mp4") as source:
                video = source.streams.video[0]
                if loop == 0:
                    stream = output.add_stream_from_template(video)
                for packet in source.demux(video):
                    if packet.size:
                        packet.pts += loop * video.duration
                        packet.dts += loop * video.duration
                        packet.stream = stream
                        output.mux(packet)


def run_reelcut(video: Path) -> tuple[float, float, str]:
    """CPU seconds, peak megabytes, and how the boundaries compare with the cuts."""
    output = video.with_suffix(".json")
    cost = process_cost(
        Path(sys.executable).with_name("reelcut"), "events", video, "-o", output, "--force"
    )
    result = json.loads(output.read_text())
    lengths = shot_lengths() * (result["n_frames"] // N_FRAMES)
    cuts, found = set(np.cumsum(lengths[:-1]).tolist()), set(result["boundaries"])
    return *cost, f"{len(found & cuts)} of {len(cuts)}, {len(found - cuts)} false"


def beside_peer(video: Path) -> list[object]:
    peer = Path(sys.executable).with_name("scenedetect"), "-q", "-i", video, "detect-content"
    ours, megabytes, cuts = min(run_reelcut(video) for _ in range(REPEATS))
    theirs = min(process_cost(*peer) for _ in range(REPEATS))
    ratio = f"{theirs.seconds / ours:.2f}x"
    return [
        video.stem,
        ours,
        theirs.seconds,
        ratio,
        round(megabytes),
        round(theirs.megabytes),
        cuts,
    ]


def print_short(folder: Path) -> None:
    run_reelcut(folder / "180p.mp4")  # Compile.
    print_table(
        f"{N_FRAMES} frames of H.264, whole process",
        ["Size", "CPU s", "PySceneDetect s", "Speed", "MB", "PySceneDetect MB", "Exact cuts"],
        (beside_peer(folder / f"{name}.mp4") for name in SIZES),
    )


def print_long(folder: Path) -> None:
    seconds, megabytes, cuts = run_reelcut(folder / "long.mp4")
    print_table(
        "Two hours of 180p, whole process",
        ["Frames", "CPU s", "MB", "Exact cuts"],
        [[LONG_FRAMES, seconds, round(megabytes), cuts]],
    )


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as worker:  # The encoder's memory must not count as ours.
            worker.submit(write_inputs, data, folder).result()
        print_short(folder)
        print_long(folder)


if __name__ == "__main__":
    run(main)
