"""Time every feature through Python and the command line, at one and ten times its usual size.

    python -m bench.breadth [--inputs FOLDER] [WORD ...]

Words choose the rows that hold them. `--inputs` keeps the generated inputs for another run.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench.measure import print_table, process_cost

COMMAND = [sys.executable, "-m", "reelcut"]

# The call runs once on the small input first, so that imports and loading kernels are left out.
WARM_CALL = """
import sys, time, reelcut
from pathlib import Path
from reelcut.metrics.files import score_files
call, out = compile(sys.argv[1], "call", "exec"), Path(sys.argv[2])
for source in map(Path, sys.argv[3:]):
    start = time.process_time()
    exec(call)
print(time.process_time() - start)
"""


class Case(NamedTuple):
    title: str
    source: str
    """A name that `bench.inputs` understands, with {} for the count."""
    count: int
    arguments: str
    call: str


def events(title: str, source: str, count: int, options: str = "", keywords: str = "") -> Case:
    call = f"reelcut.segment_events(source, {keywords})"
    return Case(f"Events, {title}", source, count, f"events SOURCE {options}", call)


def clips(title: str, count: int, *, copy: bool) -> Case:
    call = (
        f"reelcut.split_events(reelcut.segment_events(source), out / 'c', copy={copy}, force=True)"
    )
    arguments = f"events SOURCE --split OUT/c --force {'--copy' * copy}"
    return Case(f"Clips, 240p video, {title}", "video-240x{}.mp4", count, arguments, call)


def regions(title: str, source: str, count: int, options: str = "", keywords: str = "") -> Case:
    call = f"reelcut.save_regions(source, labels=out / 'labels.tif', force=True, {keywords})"
    arguments = f"regions SOURCE -o OUT/labels.tif --force {options}"
    return Case(f"Regions, {title}", source, count, arguments, call)


def published(method: str, height: int) -> Case:
    options, keywords = f"--method {method} -n 10", f"method='{method}', n_regions=10"
    return regions(f"{method}, {height}p", f"stack-{height}x{{}}.npy", 1, options, keywords)


def score(title: str, source: str, count: int) -> Case:
    return Case(
        f"Score, {title}", source, count, "score SOURCE SOURCE", "score_files(source, source)"
    )


CASES = [
    events(".npy, 3 columns", "steps-{}x3.npy", 10_000),
    events(".npz, 64 columns", "steps-{}x64.npz", 10_000),
    events(".npy, 2,048 columns", "steps-{}x2048.npy", 2_000),
    events(".csv, 3 columns", "steps-{}x3.csv", 10_000),
    events(".csv, 512 columns", "steps-{}x512.csv", 2_000),
    events("paper", "steps-{}x64.npy", 1_000, "--method paper -n 5", "method='paper', n_events=5"),
    events("240p video", "video-240x{}.mp4", 1_000),
    events("240p video, scenes", "video-240x{}.mp4", 1_000, "--level scenes", "level='scenes'"),
    clips("encoded", 100, copy=False),
    clips("copied", 1_000, copy=True),
    events("1080p video", "video-1080x{}.mp4", 100),
    events("4K video", "video-2160x{}.mp4", 20),
    events("240p TIFF stack", "stack-240x{}.tif", 100),
    events("16-megapixel photos", "photos-3000x{}", 60),
    regions("240p video", "video-240x{}.mp4", 20),
    regions("240p video, 400 regions", "video-240x{}.mp4", 20, "-n 400", "n_regions=400"),
    regions("240p video, objects", "video-240x{}.mp4", 20, "--level objects", "level='objects'"),
    regions("480p .npy", "stack-480x{}.npy", 10),
    regions("1080p video", "video-1080x{}.mp4", 10),
    regions("4K video", "video-2160x{}.mp4", 10),
    published("paper", 48),
    published("exact", 48),
    published("nystrom", 18),  # Its time is cubic in the pixels.
    score("boundaries", "boundaries-{}x50.txt", 10_000),
    score("480p labels", "labels-480x{}.npy", 20),
]


def made(folder: Path, name: str) -> Path:
    """Make an input in another process, which keeps this one's peak memory out of the figures."""
    if not (folder / name).exists():
        subprocess.run([sys.executable, "-m", "bench.inputs", folder / name], check=True)
    return folder / name


def command(case: Case, source: Path, out: str) -> list[str]:
    words = case.arguments.split()
    return [*COMMAND, *(str(source) if w == "SOURCE" else w.replace("OUT", out) for w in words)]


def measured(case: Case, inputs: Path, out: str) -> list[object]:
    sources = [made(inputs, case.source.format(case.count * scale)) for scale in (1, 10)]
    warm = [sys.executable, "-c", WARM_CALL, case.call, out, sources[0]]
    subprocess.check_output([*warm, sources[1]])  # A longer input may need more kernels compiled.
    calls = [float(subprocess.check_output([*warm, source])) for source in sources]
    costs = [process_cost(*command(case, source, out)) for source in sources]
    return [
        case.title,
        f"{case.count:,}",
        " / ".join(f"{seconds:.3g}" for seconds in calls),
        " / ".join(f"{cost.seconds:.2f}" for cost in costs),
        " / ".join(f"{cost.megabytes:.0f}" for cost in costs),
    ]


def first_run(case: Case, inputs: Path, out: str) -> list[object]:
    words = command(case, made(inputs, case.source.format(case.count)), out)
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (process_cost(*words, env={"NUMBA_CACHE_DIR": cache}) for _ in range(2))
    return [case.title, f"{cold.seconds - warm.seconds:.1f}", f"{cold.megabytes:.0f}"]


def main(words: list[str], kept: Path | None = None) -> None:
    def chosen(title: str) -> bool:
        return not words or any(word in title for word in words)

    with tempfile.TemporaryDirectory() as out:
        inputs = kept or Path(out)
        inputs.mkdir(exist_ok=True)
        header = ["Feature", "Frames or rows", "Python, s", "Command, s", "Command, peak MB"]
        rows = (measured(case, inputs, out) for case in CASES if chosen(case.title))
        print_table("CPU time and memory at 1x / 10x", header, rows)
        if chosen("First run"):
            titles = ("Events, .npy, 3 columns", "Events, 240p video", "Events, paper")
            titles += ("Regions, 240p video", "Regions, paper, 48p")
            rows = (first_run(case, inputs, out) for case in CASES if case.title in titles)
            print_table("First run", ["Feature", "Compiling, s", "Peak MB"], rows)
            print(f"\n`reelcut --help`: {process_cost(*COMMAND, '--help').seconds:.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--inputs", type=Path)
    arguments = parser.parse_args()
    main(arguments.words, arguments.inputs)
