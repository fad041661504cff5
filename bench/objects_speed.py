"""CPU time of `level="objects"` beside the regions default, and its memory at two lengths."""

import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.data import run
from bench.measure import cpu_seconds, print_table, process_cost
from reelcut import iter_regions

CLIPS = "davis-dog", "fixed-hallandmonitor"
LENGTHS = 100, 1000
# Plays a clip's first frames to and fro.
LOOP = """
import itertools, sys
from reelcut import iter_regions
from reelcut.sources.opening import open_frames
source = open_frames(sys.argv[1])
frames = [frame.image(source.size).copy() for frame in itertools.islice(source.frames(), 20)]
played = itertools.islice(itertools.cycle(frames + frames[-2:0:-1]), int(sys.argv[2]))
for _ in iter_regions(played, level="objects"):
    pass
"""


def main(data: Path) -> None:
    paths = [data / "objects" / f"{name}.mp4" for name in CLIPS]
    print_table(
        f"The whole process, on {CLIPS[0]} played to and fro",
        ["Frames", "CPU s", "Peak MB"],
        ([n, *process_cost(sys.executable, "-c", LOOP, paths[0], n)] for n in LENGTHS),
    )

    def rows() -> Iterator[list[object]]:
        for path in paths:
            regions, objects = (
                cpu_seconds(partial(_label, path, level), repeats=2) for level in (None, "objects")
            )
            yield [path.stem, regions, objects, f"{objects / regions:.2f}x"]

    print_table("CPU seconds, decoding included", ["Clip", "Regions", "Objects", "Ratio"], rows())


def _label(path: Path, level: str | None) -> None:
    deque(iter_regions(path, level=level), maxlen=0)


if __name__ == "__main__":
    run(main)
