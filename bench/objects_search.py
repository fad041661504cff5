"""Fit the weights of `level="objects"`, and print them as they stand in its `settings.py`.

The first round is a logistic regression on labelled cells. The second maximises a smooth form of
the scores. Both are then fitted again without a fifth of the clips at a time, and scored on those.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from bench.data import run
from bench.measure import print_table
from bench.objects_accuracy import VOID, Case, cases, pictures
from reelcut.regions.default.bars import without_bars
from reelcut.regions.default.borders import enlarged
from reelcut.regions.default.frames import CellFrame, cell_frames
from reelcut.regions.objects.backdrop_terms import BackdropEvidence
from reelcut.regions.objects.foreground import Evidence, foreground, weighed
from reelcut.regions.objects.settings import CELLS, DEFAULTS, Settings, Weights
from reelcut.regions.objects.windows import parted_frames
from reelcut.sources.opening import open_frames
from reelcut.threads import one_core

# A clip's say, by its set. DAVIS has exact masks, while BMS also labels objects that are at rest.
SAY = {"davis": 0.35, "fixed": 1.0, "bms": 0.045, "later": 0.04, "cropped": 0.08, "empty": 0.08}
# What finding the whole of a BMS object adds to the IoU of its clip.
WHOLE = 1.0
# The chance that a label is one which motion cannot tell, so that it does not bend the fit.
UNTELLABLE = 0.08
# Added to each round's log odds, since what follows can drop a doubtful part but not find one.
LENIENCE = {"first": 0.8, "second": 0.3}
# The second round's smooth decision is expit(SHARPNESS * score).
SHARPNESS = 4.0
# The cost of a term's variance in the score.
RIDGE = 0.04
# Of the frames where all are labelled, and of the background cells that no weights would take.
FRAME_STEP, CELL_STEP = 6, 10
# A crop has this share of the frame's sides.
CROP = 0.625
N_FOLDS = 5


class Sample(NamedTuple):
    """Labelled cells that are scored together: a frame, or all the frames of a fixed camera."""

    kind: str
    clip: str
    terms: np.ndarray
    """(cells, terms), with the bias first."""
    pixels: np.ndarray
    """(cells, regions): how much of the background and of each object a cell holds."""


Loss = Callable[[Sample, np.ndarray], tuple[float, np.ndarray]]
"""From a sample's scores to their loss and its gradient."""


def fitted_cases(data: Path) -> Iterator[Case]:
    """The scored clips, and copies that halve the share of luck: mirrored and played backwards.

    DAVIS keeps its objects clear of the frame's edge, so its clips also come cropped through them.
    """
    for case in cases(data, later=True):
        yield case
        if case.kind not in ("davis", "bms"):
            continue
        frames = pictures(case.source)
        truth = {number: ids for number, ids in case.truth.items() if number < len(frames)}
        turned = {len(frames) - 1 - number: ids[:, ::-1] for number, ids in truth.items()}
        yield Case(case.kind, f"{case.name}, turned", frames[::-1, :, ::-1], turned, case.score)
        if case.kind == "davis":
            _, y, x = np.median(np.nonzero(np.array(list(truth.values())) == 1), axis=1)
            height, width = np.multiply(frames.shape[1:3], CROP).astype(int)
            top = max(int(y) + height // 10 - height, 0)
            left = np.clip(int(x) - width // 2, 0, frames.shape[2] - width)
            box = np.s_[top : top + height, left : left + width]
            inside = {number: ids[box] for number, ids in truth.items()}
            yield Case("cropped", f"{case.name}, cropped", frames[:, *box], inside, case.score)


def frames_of(case: Case) -> Iterable[CellFrame]:
    return cell_frames(open_frames(case.source), None, CELLS)


def samples_of(case: Case, settings: Settings, which: str) -> Iterator[tuple[str, Sample]]:
    """The terms of round `which`, each with the field of the settings that weighs them."""
    numbers, found = {}, {}

    def numbered() -> Iterator[CellFrame]:
        for number, frame in enumerate(frames_of(case)):
            numbers[id(frame)] = number
            yield frame

    def record(evidence: Evidence) -> list[np.ndarray]:
        terms, weights, scores = evidence.first(), evidence.weights, foreground(evidence)
        if which == "second":
            terms = evidence.second(weighed(terms, weights.first))
        terms["bias"] = np.ones_like(evidence.volume.sizes)
        rows = np.column_stack([terms[name] for name in getattr(weights, which)])
        field = "steady" if isinstance(evidence, BackdropEvidence) else "moving"
        frames = zip(evidence.volume.clues, evidence.volume.by_frame(rows), scores, strict=True)
        for clue, own, score in frames:
            number = numbers[id(clue.frame)]
            if number in case.truth and (number + 1 not in case.truth or number % FRAME_STEP == 1):
                truth, bars = case.truth[number], clue.frame.picture.bars
                truth = truth if bars is None else without_bars(truth, bars)[0]
                pixels = _pixels(clue.frame.cells.labels, truth)
                dull = (score < -3) & (pixels[:, 1:].sum(axis=1) == 0)
                pixels[dull] *= CELL_STEP
                kept = ~dull | (np.arange(len(dull)) % CELL_STEP == 0)
                found[number] = field, Sample(case.kind, case.name, own[kept], pixels[kept])
        return scores

    for _ in parted_frames(numbered(), settings, record):
        pass
    for field in "moving", "steady":
        frames = [sample for name, sample in found.values() if name == field]
        if frames and case.kind == "fixed":
            terms, pixels = (np.concatenate([frame[k] for frame in frames]) for k in (2, 3))
            frames = [Sample(case.kind, case.name, terms, pixels)]
        yield from ((field, sample) for sample in frames)


def _pixels(cells: np.ndarray, truth: np.ndarray) -> np.ndarray:
    scored = truth != VOID
    count, regions = int(cells.max()) + 1, max(int(truth[scored].max()) + 1, 2)
    pairs = enlarged(cells, truth.shape)[scored] * regions + truth[scored]
    return np.float32(np.bincount(pairs, minlength=count * regions).reshape(count, -1) / truth.size)


def surprise(sample: Sample, scores: np.ndarray) -> tuple[float, np.ndarray]:
    """The log loss, in which every object counts alike, as it does in the scores."""
    areas, chances = sample.pixels.sum(axis=0), expit(scores)
    least = areas.sum() / 100
    on = sample.pixels[:, 1:] @ (1 / np.maximum(areas[1:], least))
    on, off = on / max(on.sum(), 1), sample.pixels[:, 0] / max(areas[1:].sum(), least)
    right, wrong = chances + UNTELLABLE, 1 - chances + UNTELLABLE
    loss = -on @ np.log(right / (1 + UNTELLABLE)) - off @ np.log(wrong / (1 + UNTELLABLE))
    return loss, (off / wrong - on / right) * chances * (1 - chances)


def shortfall(sample: Sample, scores: np.ndarray) -> tuple[float, np.ndarray]:
    """Less the smooth IoU, and on BMS less a reward for each object that is nearly whole."""
    chances, areas = expit(SHARPNESS * scores), sample.pixels.sum(axis=0)
    found, slack = chances @ sample.pixels, 0.003 * (not areas[1:].any())
    both, either = found[1:].sum() + slack, areas[1:].sum() + found[0] + slack
    merit, slopes = both / either, np.full_like(areas, 1 / either)
    slopes[0] *= -merit
    if sample.kind in ("bms", "later"):
        areas = np.maximum(areas[1:], 1e-9)
        merit += WHOLE * ((found[1:] / areas) ** 4).sum()
        slopes[1:] += WHOLE * 4 * (found[1:] / areas) ** 3 / areas
    return -merit, -SHARPNESS * (sample.pixels @ slopes) * chances * (1 - chances)


def fit(samples: Sequence[Sample], loss: Loss, start: np.ndarray) -> np.ndarray:
    """L-BFGS, in coordinates in which the terms of the cells in doubt are uncorrelated."""
    frames = Counter((sample.kind, sample.clip) for sample in samples)
    says = [SAY[s.kind] / frames[s.kind, s.clip] for s in samples]
    rows = np.concatenate([sample.terms for sample in samples]).astype(float)
    doubts = expit(rows @ start) * expit(-rows @ start)
    moments = (rows.T * doubts) @ rows / doubts.sum()
    basis = np.linalg.inv(np.linalg.cholesky(moments + 1e-4 * np.eye(len(start)))).T
    ridges = RIDGE * (np.diag(moments) - moments[0] ** 2)

    def total(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = start + basis @ point
        value, gradient = ridges @ weights**2, 2 * ridges * weights
        for sample, say in zip(samples, says, strict=True):
            own, slopes = loss(sample, sample.terms @ np.float32(weights))
            value, gradient = value + say * own, gradient + say * (slopes @ sample.terms)
        return value, gradient @ basis

    best = minimize(total, 0 * start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    return start + basis @ best.x


def fit_round(samples: Sequence[Sample], which: str) -> np.ndarray:
    """From zeros, so that nothing is left of the weights that were there."""
    bias = np.eye(samples[0].terms.shape[1])[0]
    weights = fit(samples, surprise, 0 * bias)
    if which == "second":
        weights = fit(samples, shortfall, weights / 2)
    return weights + LENIENCE[which] * bias


def held_out(samples: Sequence[Sample], which: str) -> Iterator[list[object]]:
    """For each set, the IoU of the cells with all clips fitted, and with each one left out."""
    names = sorted({sample.clip.split(",")[0] for sample in samples})
    folds = [names.index(sample.clip.split(",")[0]) % N_FOLDS for sample in samples]
    fitted = fit_round(samples, which)
    without = {
        fold: fit_round([s for s, f in zip(samples, folds, strict=True) if f != fold], which)
        for fold in set(folds)
    }
    scores: dict[str, dict[str, list[list[float]]]] = defaultdict(partial(defaultdict, list))
    for sample, fold in zip(samples, folds, strict=True):
        if area := sample.pixels[:, 1:].sum():
            found = [(sample.terms @ w > 0) @ sample.pixels for w in (fitted, without[fold])]
            scores[sample.kind][sample.clip].append([f[1:].sum() / (area + f[0]) for f in found])
    for kind, clips in scores.items():
        yield [which, kind, *map(fmean, zip(*(np.mean(c, 0) for c in clips.values()), strict=True))]


def main(data: Path) -> None:
    settings, checks = DEFAULTS, []
    with one_core():
        for which in "first", "second":
            samples = defaultdict(list)
            for case in fitted_cases(data):
                for field, sample in samples_of(case, settings, which):
                    samples[field].append(sample)
            for field, own in samples.items():
                rounds = getattr(settings, field)
                values = fit_round(own, which).round(2).tolist()
                weights: Weights = dict(zip(getattr(rounds, which), values, strict=True))
                settings = replace(settings, **{field: rounds._replace(**{which: weights})})
                checks += [[field, *row] for row in held_out(own, which)]
    print(f"MOVING = {settings.moving}\nSTEADY = {settings.steady}\n")
    print_table("IoU of the cells", ["Camera", "Round", "Set", "Fitted", "Held out"], checks)


if __name__ == "__main__":
    run(main)
