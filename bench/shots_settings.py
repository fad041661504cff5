"""F1 on the real videos with each tuned constant a quarter lower, and a third higher."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from bench.data import run
from bench.measure import print_table
from bench.shots_accuracy import real_labels, real_scores
from reelcut.shots.detector import ShotDetector
from reelcut.shots.settings import _Settings
from reelcut.shots.thumbnails import THUMBNAIL_SIZE, Thumbnail
from reelcut.sources.opening import open_frames

FACTORS = 3 / 4, 4 / 3


def rows(data: Path) -> Iterator[list[object]]:
    labels = real_labels(data)
    videos = {
        name: [
            (Thumbnail(frame.image(THUMBNAIL_SIZE)), frame.time)
            for frame in open_frames(data / "shots" / name).frames()
        ]
        for name in labels
    }

    def f1(settings: _Settings) -> object:
        found = {}
        for name, frames in videos.items():
            detector = ShotDetector(settings=settings)
            for thumbnail, time in frames:
                detector.push(thumbnail, time)
            found[name] = [change.frame for change in detector.finish().changes]
        return real_scores(labels, found)[0]

    for name, value in asdict(_Settings()).items():
        if name.startswith("calm"):  # Every frame is seen here.
            continue
        yield [name, value, *(f1(replace(_Settings(), **{name: value * by})) for by in FACTORS)]


def main(data: Path) -> None:
    print_table("F1 with one constant changed", ["Constant", "Value", "Less", "More"], rows(data))


if __name__ == "__main__":
    run(main)
