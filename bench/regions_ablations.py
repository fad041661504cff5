"""The default regions method with one part or term left out, or swapped for the paper's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.linalg import eigh
from sklearn.cluster import KMeans

from bench.data import Clip, region_clips, run, summarize
from bench.measure import print_table
from bench.regions_search import cached, changed, pieces_of, scores
from reelcut.regions.default import blocks, cell_graph, method, motion, stillness, windows
from reelcut.regions.default.frames import cell_frames
from reelcut.regions.default.graph import Graph, merge
from reelcut.regions.default.settings import DEFAULTS, Settings, Weights
from reelcut.regions.default.sums import Group
from reelcut.sources.opening import open_frames
from reelcut.threads import one_core
from tests.regions.scenes import best_overlap, moving_disc, with_noise

N_FRAMES, LONG_FRAMES = 10, 200
COUNT = 9  # About what the automatic count comes to on BMS.
COLUMNS = ["Overall error %", "Average error %", "Objects", "BMS IoU"]


class Change(NamedTuple):
    settings: Settings = DEFAULTS
    patch: Callable[[], AbstractContextManager] = nullcontext
    in_front_end: bool = False
    """Whether cells and their motion must be found again."""


def _setting(**values: float) -> Change:
    return Change(changed(DEFAULTS, values))


def _patched(module: object, name: str, stand_in: Callable) -> Change:
    return Change(
        patch=partial(patch.object, module, name, stand_in), in_front_end=module is motion
    )


def _spectral_merge(graph: Graph, cost: Callable, excess: Callable, **options: float) -> tuple:
    """In place of `merge`, the paper's steps: leading eigenvectors, unit rows, and k-means."""
    size, count = graph.n_nodes, graph.n_nodes - excess(graph)
    if isinstance(graph.nodes, Group) or count >= size:
        return merge(graph, cost, excess, **options)
    # The links inside a group are gone from the graph, so its size stands in for them.
    links, (firsts, seconds, sums) = np.diag(graph.nodes.sizes), graph.edges
    links[firsts, seconds] = links[seconds, firsts] = sums.affinity
    scale = links.sum(axis=1) ** -0.5
    rows = eigh(scale[:, None] * links * scale, subset_by_index=(size - count, size - 1))[1]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12
    groups = KMeans(count, random_state=0).fit_predict(rows).astype(np.uint32)
    return graph.grouped(groups), groups


def _unsharpened(frames: object, cells: object, mesh: object, shifts: np.ndarray, *_: object):
    return shifts, np.ones(len(shifts), np.float32)


def _apart(frames: Sequence, *_: object) -> np.ndarray:
    return np.arange(sum(len(frame.cells.sizes) for frame in frames), dtype=np.uint32)


PARTS = {
    "None": Change(),
    "Eigenvectors and k-means make the pieces": _patched(blocks, "merge", _spectral_merge),
    "Eigenvectors and k-means make the regions": _patched(windows, "merge", _spectral_merge),
    "No motion in affinities or costs": _patched(cell_graph, "_in_units", lambda v, _: 0 * v),
    "No camera model": _patched(motion, "camera_shifts", lambda _, shifts, **__: 0 * shifts),
    "Cells do not try their neighbours' motion": _patched(motion, "_sharpen", _unsharpened),
    "No sub-pixel step": _setting(sweeps=0)._replace(in_front_end=True),
    "No Laplacian smoothing of velocity": _setting(spread_rounds=0),
    "Motion is not relative to speed": _setting(relative_motion=0),
    "No snapping of borders": _setting(snaps=0),
    **{f"No `{name}` term": _setting(**{name: 0}) for name in asdict(Weights())},
}
MEMORY = {
    "None": Change(),
    "The past does not fade": _setting(fading=1),
    "Unchanged cells need not stay together": _patched(stillness, "still_groups", _apart),
    "An unchanged piece may leave its region": _setting(still_share=2),
    "A successor gets a new id": _setting(succession=2),
}


class Runner:
    """Runs the whole method on a few clips, finding their cells and motion only once."""

    def __init__(self, clips: Sequence[Clip]) -> None:
        self._clips = clips
        self._frames = [clip.frames(N_FRAMES) for clip in clips]
        self._cells = [list(cell_frames(open_frames(frames), COUNT)) for frames in self._frames]

    def scores(self, change: Change) -> dict[str, float]:
        rows = []
        for clip, frames, cells in zip(self._clips, self._frames, self._cells, strict=True):
            known = patch.object(method, "cell_frames", return_value=cells)
            with nullcontext() if change.in_front_end else known:
                rows.append(clip.score(_labels(frames, COUNT, change)))
        return summarize(rows)


def main(data: Path) -> None:
    with one_core():
        print_table(
            f"One change at a time: {COUNT} regions, first {N_FRAMES} frames",
            ["Change", *COLUMNS, "DAVIS IoU", "IoU of a drawn shape", "Regions of a disc on noise"],
            _part_rows(data),
        )
        print_table(
            f"Keeping ids: BMS at {LONG_FRAMES} frames with no count, and made clips with one",
            ["Change", *COLUMNS, "Still pixels that change id %", "IoU of a turning disc's id"],
            _memory_rows(data),
        )


def figures(row: dict[str, float]) -> list[object]:
    """The values under `COLUMNS`."""
    errors = (f"{row[name]:.2f}" for name in ("overall_error", "average_error"))
    return [*errors, round(row["extracted_objects"]), row["achievable_iou"]]


def _part_rows(data: Path) -> Iterator[list[object]]:
    bms, davis = (Runner(region_clips(data, name)) for name in ("bms", "davis"))
    drawn = np.full((N_FRAMES, 120, 160, 3), 40, np.uint8)
    drawn[:, 20:35, 20:35] = 220, 50, 50
    disc = np.where(moving_disc(12)[1][..., None], [220, 50, 50], 40)
    for title, change in PARTS.items():
        count = np.mean(
            [_labels(with_noise(disc, 4, seed), None, change).max() + 1 for seed in range(10)]
        )
        labels, shape = _labels(drawn, None, change), drawn[..., 0] > 40
        found = labels == labels[0, 27, 27]
        overlap = f"{(found & shape).sum() / (found | shape).sum():.2f}"
        yield [
            title,
            *figures(bms.scores(change)),
            davis.scores(change)["achievable_iou"],
            overlap,
            f"{count:.1f}",
        ]


def _memory_rows(data: Path) -> Iterator[list[object]]:
    clips = region_clips(data, "bms", LONG_FRAMES)
    cells, still = [cached(clip, LONG_FRAMES) for clip in clips], clips[0].frames(1).repeat(103, 0)
    disc, masks = moving_disc(150)
    for title, change in MEMORY.items():
        with change.patch():
            pieces = [pieces_of(clip, None, change.settings) for clip in cells]
        labels = _labels(still, 80, change)
        moved = f"{100 * (labels[-1] != labels[0]).mean():.1f}"
        followed = f"{best_overlap(_labels(disc, 2, change), masks):.2f}"
        yield [title, *figures(scores(pieces, None, change.settings)), moved, followed]


def _labels(frames: np.ndarray, count: int | None, change: Change) -> np.ndarray:
    with change.patch():
        stream = method.default_regions(open_frames(frames), count, 1.0, settings=change.settings)
        return np.array([frame.labels for frame in stream])


if __name__ == "__main__":
    run(main)
