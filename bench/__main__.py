"""Print every table of docs/benchmarks.md.

    python -m bench DATA_FOLDER [accuracy | speed]

Each benchmark runs in a process of its own, so that none adds to another's peak memory.
"""

import argparse
import subprocess
import sys

ACCURACY = (
    "events_accuracy",
    "events_settings",
    "shots_accuracy",
    "shots_generated",
    "shots_settings",
    "footage_accuracy",
    "regions_accuracy",
    "regions_ablations",
    "objects_accuracy",
    "objects_overlays",
    "objects_ablations",
    "regions_paper",
    "events_paper",
)
SPEED = (
    "events_speed",
    "series_speed",
    "video_speed",
    "footage_speed",
    "regions_speed",
    "objects_speed",
    "regions_paper_speed",
)
WITHOUT_DATA = ("breadth", "damage")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA_FOLDER")
    parser.add_argument("part", nargs="?", choices=["accuracy", "speed"])
    arguments = parser.parse_args()
    parts = {"accuracy": ACCURACY, "speed": SPEED + WITHOUT_DATA}
    failed = []
    for name in parts.get(arguments.part) or sum(parts.values(), ()):
        print(f"\n## bench.{name}", flush=True)
        data = [] if name in WITHOUT_DATA else [arguments.data]
        if subprocess.run([sys.executable, "-m", f"bench.{name}", *data]).returncode:
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
