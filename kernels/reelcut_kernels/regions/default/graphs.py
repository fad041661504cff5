"""Sums, distances, merges and Laplacian products over a graph held as a list of edges."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.policy import kernel
from reelcut_kernels.regions.default.forest import join


@kernel()
def add_values(groups: Unsigned, values: Singles, sums: Singles) -> None:
    """Add each value to its group's sum."""
    for item in range(len(values)):
        sums[groups[item]] += values[item]


@kernel()
def add_rows(groups: Unsigned, rows: Singles, sums: Singles) -> None:
    """Add each row to its group's row of `sums`."""
    for row in range(len(rows)):
        group = groups[row]
        for k in range(rows.shape[1]):
            sums[group, k] += rows[row, k]


@kernel()
def sort_by_group(groups: Unsigned, starts: Unsigned, order: Unsigned) -> None:
    """Counting sort: group g's items become order[starts[g] : starts[g + 1]].

    `starts` begins as zeros, two more than there are groups.
    """
    for item in range(len(groups)):
        starts[groups[item] + np.uint32(2)] += 1
    for group in range(1, len(starts)):
        starts[group] += starts[group - 1]
    for item in range(len(groups)):
        place = groups[item] + np.uint32(1)
        order[starts[place]] = item
        starts[place] += 1


@kernel()
def list_crossings(
    groups: Unsigned,
    firsts: Unsigned,
    seconds: Unsigned,
    lows: Unsigned,
    highs: Unsigned,
    kept: Unsigned,
) -> int:
    """List the edges between different groups: both groups, and its number. Returns how many."""
    count = np.uint32(0)
    for edge in range(len(firsts)):
        first, second = groups[firsts[edge]], groups[seconds[edge]]
        lows[count], highs[count], kept[count] = min(first, second), max(first, second), edge
        count = np.uint32(count + (first != second))
    return int(count)


@kernel()
def number_pairs(
    starts: Unsigned,
    order: Unsigned,
    seconds: Unsigned,
    latest: Unsigned,
    numbers: Unsigned,
    ends: Unsigned,
) -> int:
    """Give equal (first, second) pairs one number, and return how many differ.

    `starts` and `order` sort the pairs by their first. `ends` (2, n) receives each distinct
    pair. `latest` is scratch, zeros for each possible second.
    """
    count = np.uint32(0)
    for first in range(len(starts) - 1):
        before = count
        for place in range(starts[first], starts[first + 1]):
            pair = order[np.uint32(place)]
            second = seconds[pair]
            seen = latest[second]
            is_new = seen <= before
            count = np.uint32(count + is_new)
            seen = count if is_new else seen
            number = np.uint32(seen - 1)
            latest[second], numbers[pair] = seen, number
            ends[0, number], ends[1, number] = first, second
    return int(count)


@kernel(fastmath=True)
def squared_distances(rows: Singles, firsts: Unsigned, seconds: Unsigned, out: Singles) -> None:
    """The squared distance between the rows at the two ends of each edge."""
    for edge in range(len(out)):
        first, second, total = firsts[edge], seconds[edge], np.float32(0)
        for k in range(rows.shape[1]):
            difference = rows[first, k] - rows[second, k]
            total += difference * difference
        out[edge] = total


@kernel(fastmath=True)
def compare_paths(
    areas: Singles, velocities: Singles, firsts: Unsigned, seconds: Unsigned, out: Singles
) -> None:
    """How differently the two ends of each edge move while both exist.

    `areas` is (nodes, times), and the mean `velocities` (nodes, 2, times). `out` gets the sum over
    time of the squared difference, times nm / (n + m) of the two areas.
    """
    for edge in range(len(firsts)):
        first, second = firsts[edge], seconds[edge]
        square = np.float32(0)
        for time in range(areas.shape[1]):
            n, m = areas[first, time], areas[second, time]
            weight = n * m / (n + m + np.float32(1e-9))
            dx = velocities[first, 0, time] - velocities[second, 0, time]
            dy = velocities[first, 1, time] - velocities[second, 1, time]
            square += weight * (dx * dx + dy * dy)
        out[edge] = square


@kernel()
def pair_off(
    smalls: Unsigned,
    larges: Unsigned,
    lopsided: NDArray[np.bool_],
    most: int,
    taken: NDArray[np.bool_],
    parents: Unsigned,
) -> None:
    """Join the ends of up to `most` edges, in order, each node at most once.

    The large end of a `lopsided` edge hardly changes, so it may join again: otherwise a
    background would take a round for each speck on it.
    """
    for edge in range(len(smalls)):
        small, large = smalls[edge], larges[edge]
        if most > 0 and not taken[small] and (lopsided[edge] or not taken[large]):
            taken[small] = taken[large] = True
            join(parents, small, large)
            most -= 1


@kernel(fastmath=True)
def add_neighbours(
    firsts: Unsigned, seconds: Unsigned, weights: Singles, vectors: Singles, sums: Singles
) -> None:
    """Add W @ vectors to `sums`, both (nodes, 2), for the symmetric W with these edges."""
    for edge in range(len(weights)):
        first, second, weight = firsts[edge], seconds[edge], weights[edge]
        for k in range(2):
            sums[first, k] += weight * vectors[second, k]
            sums[second, k] += weight * vectors[first, k]
