"""`level="objects"` on the DAVIS clips, with black bars, a logo or captions drawn on."""

from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from bench.data import run
from bench.measure import print_table
from bench.objects_accuracy import mask_score, pictures
from reelcut import segment_regions

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
CAPTIONS = "It was the best of times, he said", "and then we went home again"


def logo(frame: np.ndarray, _: int) -> None:
    cv2.circle(frame, (780, 55), 28, (230, 40, 40), cv2.FILLED, cv2.LINE_AA)
    cv2.putText(frame, "TV", (761, 66), 0, 1, WHITE, 3, cv2.LINE_AA)


def caption(frame: np.ndarray, number: int) -> None:
    for colour, width in (BLACK, 6), (WHITE, 2):
        cv2.putText(frame, CAPTIONS[number // 40 % 2], (170, 440), 0, 1, colour, width, cv2.LINE_AA)


# What is drawn on each frame, and the bars above and beside it.
EDITS = {
    "None": (None, 0, 0),
    "Bars above and below": (None, 80, 0),
    "Bars at the sides": (None, 0, 140),
    "A logo": (logo, 0, 0),
    "Captions": (caption, 0, 0),
}


def row(paths: list[Path], title: str) -> list[object]:
    (draw, top, left), scores, count = EDITS[title], [], 0
    bars = (0, 0), (top, top), (left, left)
    for path in paths:
        frames, truth = pictures(path), np.load(path.with_suffix(".npz"))["truth"]
        for number, frame in enumerate(frames if draw else ()):
            draw(frame, number)
        found = segment_regions(np.pad(frames, (*bars, (0, 0))), level="objects")
        scores.append(mask_score(np.pad(truth, bars), True, found.labels)["j"])
        count += found.n_regions - 1
    return [title, fmean(scores), count]


def main(data: Path) -> None:
    paths = sorted(data.glob("objects/davis-*.mp4"))
    print_table("Edited DAVIS clips", ["Edit", "J", "Ids"], (row(paths, title) for title in EDITS))


if __name__ == "__main__":
    run(main)
