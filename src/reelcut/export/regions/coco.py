"""Labels as COCO JSON, with a run-length mask for each id and frame."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

import numpy as np

from reelcut.arrays import Indices, Labels
from reelcut.export.files import Draft
from reelcut.export.regions.stream import Stream
from reelcut.regions.measures import shapes_of

_DIGIT_BITS, _MOST_DIGITS = 5, 7


@contextmanager
def coco_writer(draft: Draft, stream: Stream) -> Iterator[Callable[[Labels], None]]:
    """The annotations are written as they come, since a long video's would not fit in memory."""
    image_ids, annotation_ids = count(1), count(1)

    def add(labels: Labels) -> None:
        image_id = next(image_ids)
        ids, areas, lows, highs, _ = (field.tolist() for field in shapes_of(labels))
        for region, area, low, high, runs in zip(
            ids, areas, lows, highs, _runs(labels), strict=True
        ):
            if region == 0 and stream.has_background:
                continue
            annotation = {
                "id": next(annotation_ids),
                "image_id": image_id,
                "category_id": 1,
                "track_id": region,
                "bbox": [*low, high[0] - low[0] + 1, high[1] - low[1] + 1],
                "area": area,
                "iscrowd": 0,
                "segmentation": {"size": labels.shape, "counts": _compressed(runs)},
            }
            file.write(("\n" if annotation["id"] == 1 else ",\n") + json.dumps(annotation))

    with draft.path.open("w", encoding="utf-8") as file:
        file.write(f'{{"record": {json.dumps(draft.record)}, "annotations": [')
        yield add
        timeline, (height, width) = stream.timeline(), map(int, stream.size)
        names = timeline.names or (f"{number:06d}.png" for number in range(timeline.n_frames))
        rest = {
            "images": [
                {"id": number, "file_name": name, "height": height, "width": width}
                for number, name in enumerate(names, 1)
            ],
            "categories": [{"id": 1, "name": "object" if stream.has_background else "region"}],
            "info": {"description": "reelcut labels", "damage": draft.damage},
            "licenses": [],
        }
        file.write(f"\n], {json.dumps(rest).removeprefix('{')}\n")


def _runs(labels: Labels) -> Iterator[Indices]:
    """For each id, rising: the lengths of the runs outside and inside it, down the columns."""
    flat = labels.ravel(order="F")
    edges = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1, [len(flat)]])
    ids = flat[edges[:-1]]
    order = np.argsort(ids, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1):
        turns = np.column_stack([edges[own], edges[own + 1]]).ravel()
        yield np.trim_zeros(np.diff(turns, prepend=0, append=len(flat)), "b")


def _compressed(runs: Indices) -> str:
    """COCO's text for run lengths: signed differences in base 32, least digit first."""
    values = runs.copy()
    values[3:] -= runs[1:-2]
    shifted = values[:, None] >> _DIGIT_BITS * np.arange(_MOST_DIGITS)
    goes_on = (shifted < -16) | (shifted > 15)  # More than one signed digit is left.
    used = np.column_stack([np.ones(len(values), np.bool_), goes_on[:, :-1]])
    digits = ord("0") + (shifted & 31) + 32 * goes_on
    return str(digits[used].astype(np.uint8).tobytes(), "ascii")
