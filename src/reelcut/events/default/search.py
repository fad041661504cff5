"""The search: the cheapest boundaries under the penalty, or for a given count."""

from itertools import pairwise

import numpy as np

from reelcut.arrays import Doubles, Indices
from reelcut.events.default.candidates import Candidates, union
from reelcut.events.default.embedding import Embedding
from reelcut.events.default.settings import Settings
from reelcut.events.spacing import Spacing
from reelcut_kernels.events.default.costs import Signal, segment_costs, with_blocks
from reelcut_kernels.events.default.partition import best_cuts, penalised_cuts, refined_cuts

_FRAMES_PER_EVENT = 128  # There are candidates for events this short, and for all clear steps.
_PLACING = 0.3  # Motion only blurs the exact frame of a step. Alone, it still places its own cuts.
_STRETCH_EVENTS = 60  # The search for a count is cubic in this, so more go in stretches.


def boundary_gains(signal: Signal, edges: Indices) -> Doubles:
    """What each inner edge saves between its neighbours, with its jump, in penalties."""
    costs = segment_costs(signal, edges)
    gains = signal.jumps[edges[1:-1]] - costs[:-1] - costs[1:]
    for parity in range(min(len(gains), 2)):
        gains[parity::2] += segment_costs(signal, edges[parity::2].copy())
    return gains


def penalised_edges(signal: Signal, candidates: Candidates) -> Indices:
    """0, the boundaries that pay their penalty, and K."""
    count = len(signal.levels)
    steps = np.flatnonzero((candidates.levels > 0.5) | (signal.jumps > 0.5))
    edges = union(candidates.edges(0, count, count // _FRAMES_PER_EVENT), steps)
    # Two candidates may have stood in for one frame between them.
    return _paying(signal, _refined(signal, _paying(signal, edges)))


def tested_edges(
    embedding: Embedding, edges: Indices, settings: Settings
) -> tuple[Indices, Indices]:
    """The test for no change: those of `edges` that noise would not give, and the clear ones.

    Spread has no say, since a random walk has it too. Each stretch between clear cuts is tested
    alone, so that noise is as safe beside steps as without them.
    """
    signal = embedding.signal
    plain = signal._replace(spread_weight=0.0, motion_weight=signal.motion_weight / embedding.doubt)
    sure = _paying(plain, edges)
    clear = _paying(plain._replace(jumps=plain.jumps - np.float32(settings.clear - 1)), sure)
    totals = np.cumsum(np.append(0, segment_costs(plain, sure) + 1 - plain.jumps[sure[1:]]))
    whole = segment_costs(plain, clear) + 1 - plain.jumps[clear[1:]]
    changes = whole - np.diff(totals[np.searchsorted(sure, clear)]) > settings.evidence
    stretches = np.searchsorted(clear, edges[1:]) - 1
    weak = changes[stretches] & ~np.isin(edges[1:], clear)
    # A few cuts must each bring their share of that evidence, or one true cut would carry a fluke.
    jumps, counts = signal.jumps.copy(), np.bincount(stretches)[stretches[weak]]
    jumps[edges[1:][weak]] -= 2 * settings.evidence / counts
    kept = union(clear, edges[1:][weak])
    kept = penalised_cuts(signal._replace(jumps=jumps), kept, np.isin(kept, clear))
    moved = _refined(signal._replace(motion_weight=signal.motion_weight * _PLACING), kept)
    return moved, moved[np.isin(kept, clear)]


def _paying(signal: Signal, edges: Indices) -> Indices:
    return penalised_cuts(signal, edges, np.zeros(len(edges), np.bool_))


def _refined(signal: Signal, edges: Indices) -> Indices:
    anywhere = np.arange(1, len(signal.levels) + 2)
    return refined_cuts(signal, edges, anywhere, np.zeros(len(edges), np.bool_))


def spaced_boundaries(signal: Signal, edges: Indices, fixed: Indices, spacing: Spacing) -> Indices:
    """Those of the inner `edges` that keep the spacing and still pay beside `fixed`, best first."""

    def ranked(edges: Indices) -> Indices:
        return edges[1:-1][np.argsort(-boundary_gains(signal, edges), kind="stable")]

    def pay(signal: Signal, edges: Indices) -> Indices:
        return penalised_cuts(signal, edges, np.isin(edges, fixed))

    order = ranked(edges)
    if len(spacing.thin(order)) == len(order) and not len(fixed):
        return order
    kept = spacing.thin(ranked(pay(*_bridged(signal, edges, spacing))), fixed)
    order = ranked(pay(signal, union(edges[[0, -1]], fixed, kept)))
    return order[~np.isin(order, fixed)]


def _bridged(signal: Signal, edges: Indices, spacing: Spacing) -> tuple[Signal, Indices]:
    """Treat an interruption that is too short as an outlier: hold the frame before it.

    Its end stays a boundary only if the events around it differ by two penalties.
    """
    long = np.flatnonzero(edges[1:] >= spacing.earliest[edges[:-1]])
    starts, ends = edges[long[:-1] + 1], edges[long[1:]]
    short = (starts < ends) & (ends < spacing.earliest[starts])
    if not short.any():
        return signal, edges
    levels, jumps, held = signal.levels.copy(), signal.jumps.copy(), np.zeros(edges[-1] + 1, bool)
    for start, end in zip(starts[short], ends[short], strict=True):
        levels[start:end], jumps[end], held[start:end] = levels[start - 1], -1, True
    return with_blocks(signal._replace(levels=levels, jumps=jumps)), edges[~held[edges]]


def best_boundaries(
    signal: Signal,
    candidates: Candidates,
    ranked: Indices,
    fixed: Indices,
    clear: Indices,
    spacing: Spacing,
) -> Indices:
    """The best boundaries that keep `fixed`, and as many as `ranked` between each two of those.

    `ranked` holds `fixed`, and keeps the `spacing` unless both neighbours are fixed. Those of
    it that are `clear` stay too, but may move.
    """
    signal = signal._replace(jumps=candidates.jumps)
    edges = union([0, len(signal.levels)], ranked)
    is_fixed = np.isin(edges, union(edges[[0, -1]], fixed))
    is_kept = np.zeros(len(signal.jumps), np.bool_)
    is_kept[edges[np.isin(edges, clear)]] = True
    rank = np.zeros(len(edges), np.int64)
    rank[1:-1] = np.argsort(ranked)
    for first, last in pairwise(np.flatnonzero(is_fixed).tolist()):
        while last - first > 1:
            stop = last
            if last - first > _STRETCH_EVENTS:  # End the stretch at a sure boundary.
                halfway = first + _STRETCH_EVENTS // 2
                stop = halfway + int(rank[halfway : first + _STRETCH_EVENTS].argmin())
            given, count = edges[first : stop + 1], stop - first
            tried = union(candidates.edges(given[0], given[-1], count), given)
            given[:] = best_cuts(signal, tried, spacing.earliest, is_kept[tried], count)
            first = stop
    return refined_cuts(signal, edges, spacing.earliest, is_fixed)[1:-1]
