"""What each writer adds to a run's CPU time: python -m bench.writers_speed DATA_FOLDER"""

import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import av
import cv2
import numpy as np

from bench.data import region_clips, run
from bench.inputs import steps
from bench.measure import cpu_seconds, print_table, process_cost
from reelcut.events.segment import segment_events
from reelcut.export.events.formats import save_events
from reelcut.export.events.key_frames import save_key_frames
from reelcut.export.events.split import split_events
from reelcut.media.encoding import H264
from reelcut.pipelines import save_regions
from reelcut.regions.segment import stream_regions
from reelcut.sources.opening import open_frames, open_source

EVENT_FILES = ("json", "csv", "vtt", "ffmeta", "edl", "otio", "html")
REGION_FILES = [
    *(("labels", name) for name in ("l.npy", "l.tif", "png")),
    *(("table", "t.csv"), ("overlay", "o.mp4"), ("report", "r.html")),
]
EVENT_HEADER = ["Input", "Events", "Run (s)", *EVENT_FILES, "key frames", "copying split"]
COMMAND_HEADER = ["Input", "Command (s)", "Output", "Adds"]
REGION_HEADER = ["Input", "Run (ms a frame)", "npy", "tif", "png", "table", "overlay", "report"]


def write_edit(data: Path, path: Path, size: tuple[int, int], shots: int, length: int, **x264):
    """Shots of DAVIS footage, each played to and fro until it has `length` frames."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "veryfast", **x264})
        stream.height, stream.width = size
        for clip in region_clips(data, "davis")[:shots]:
            frames = list(clip.frames())
            frames += frames[-2:0:-1]
            for index in range(length):
                frame = cv2.resize(frames[index % len(frames)], size[::-1])
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


def make_inputs(data: Path, folder: Path) -> None:
    write_edit(data, folder / "720p.mp4", (720, 1280), 9, 100)
    write_edit(data, folder / "720p-g60.mp4", (720, 1280), 9, 100, g="60", sc_threshold="0")
    write_edit(data, folder / "640x480.mp4", (480, 640), 1, 40)
    write_edit(data, folder / "4K.mp4", (2160, 3840), 1, 20)
    np.save(folder / "200000x8.npy", steps(200_000, 8))


def event_row(path: Path, out: Path) -> list[object]:
    """The run opens the source and segments it. The writers reuse the opened source."""
    reading = {} if path.suffix == ".mp4" else {"fps": 25}
    source = open_source(path, **reading)
    events = segment_events(source)
    whole = cpu_seconds(lambda: segment_events(path, **reading), 1)
    writers = [
        partial(save_events, events, out / f"e.{suffix}", source=source) for suffix in EVENT_FILES
    ]
    if events.timeline.kind != "features":
        writers.append(partial(save_key_frames, events, out / "keys", source=source))
        writers.append(partial(split_events, events, out / "split", copy=True))
    shares = [f"{cpu_seconds(partial(write, force=True), 2) / whole:.1%}" for write in writers]
    return [path.name, events.n_events, f"{whole:.2f}", *shares, *["-"] * (9 - len(shares))]


def region_row(path: Path, out: Path, n_regions: int | None) -> list[object]:
    """Writers are timed on a replay of the run's frames, less the replay and the H.264 encoder."""
    frames = list(stream_regions(open_frames(path), n_regions=n_regions))
    whole = cpu_seconds(lambda: save_regions(path, n_regions=n_regions), 1)
    encode, encoding = H264._encode, [0.0]

    def replay(source, **_) -> Iterator:
        for read, frame in zip(source.frames(), frames, strict=True):
            read.image(frame.image.shape[:2])
            yield frame

    def timed_encode(*arguments) -> None:
        start = time.process_time()
        encode(*arguments)
        encoding[0] += time.process_time() - start

    def cost(**outputs: Path) -> float:
        encoding[0] = 0.0
        return cpu_seconds(partial(save_regions, path, force=True, **outputs), 1) - encoding[0]

    with (
        patch("reelcut.pipelines.stream_regions", replay),
        patch.object(H264, "_encode", timed_encode),
    ):
        bare = min(cost(), cost())
        costs = [min(cost(**{kind: out / name}) for _ in range(2)) for kind, name in REGION_FILES]
    name = f"{path.stem}, {'automatic' if n_regions is None else f'-n {n_regions}'}"
    return [
        name,
        f"{1000 * whole / len(frames):.0f}",
        *(f"{(c - bare) / whole:.1%}" for c in costs),
    ]


def event_rows(data: Path, folder: Path) -> Iterator[list[object]]:
    made = [folder / name for name in ("720p.mp4", "720p-g60.mp4", "200000x8.npy")]
    real = [data / "cuts" / "bikes.mp4", data / "lifelog" / "photos"]
    return (event_row(path, folder) for path in made + real)


def command_rows(data: Path, folder: Path) -> Iterator[list[object]]:
    """The dearest writers on the shortest runs, in whole commands with their imports."""

    def seconds(*words: object) -> float:
        command = (Path(sys.executable).with_name("reelcut"), "events", "--force", *words)
        return min(process_cost(*command).seconds for _ in range(3))

    report, keys = ("--report", folder / "e.html"), ("--key-frames", folder / "keys")
    for path, other in (
        (folder / "200000x8.npy", ("-o", folder / "e.edl")),
        (data / "cuts" / "bikes.mp4", keys),
        (data / "lifelog" / "photos", ("--split", folder / "split")),
    ):
        words = (path,) if path.suffix == ".mp4" else (path, "--fps", 25)
        bare = seconds(*words)
        for option, output in (report, other):
            share = seconds(*words, option, output) / bare - 1
            yield [path.name, f"{bare:.2f}", f"{option} {output.name}", f"{share:.0%}"]


def region_rows(folder: Path) -> Iterator[list[object]]:
    cases = [("640x480.mp4", None), ("640x480.mp4", 400), ("4K.mp4", None)]
    return (region_row(folder / name, folder, n_regions) for name, n_regions in cases)


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_inputs(data, folder)
        print_table("What each events writer adds", EVENT_HEADER, event_rows(data, folder))
        print_table("The same in whole commands", COMMAND_HEADER, command_rows(data, folder))
        print_table("What each regions writer adds", REGION_HEADER, region_rows(folder))


if __name__ == "__main__":
    run(main)
