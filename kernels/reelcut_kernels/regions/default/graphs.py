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
def look_up(table: Unsigned, indices: Unsigned, out: Unsigned) -> None:
    """`table[indices]`, which NumPy gives only after widening the indices."""
    for item in range(len(indices)):
        out[item] = table[indices[item]]


@kernel()
def list_crossings(
    groups: Unsigned, firsts: Unsigned, seconds: Unsigned, crossings: Unsigned, starts: Unsigned
) -> int:
    """List the edges between different groups, and return how many.

    `crossings` (3, edges) gets the lower group, the higher and the edge's number. `starts` begins
    as zeros, and counts each lower group one place on.
    """
    count = np.uint64(0)
    for edge in range(len(firsts)):
        first, second = groups[firsts[edge]], groups[seconds[edge]]
        low = min(first, second)
        crossings[0, count], crossings[1, count] = low, first ^ second ^ low
        crossings[2, count] = edge
        count += np.uint64(first != second)
    for crossing in range(count):
        starts[crossings[0, crossing] + np.uint32(1)] += 1
    return int(count)


@kernel()
def number_pairs(
    crossings: Unsigned,
    starts: Unsigned,
    order: Unsigned,
    latest: Unsigned,
    numbers: Unsigned,
    ends: Unsigned,
) -> int:
    """Give the edges that join one pair of groups one of `numbers`, from 1. Returns the last.

    The first two arguments are from `list_crossings`. `ends` (2, crossings + 1) receives each pair.
    `order` is scratch for each crossing, and `latest` zeros for each group.
    """
    for group in range(1, len(starts)):
        starts[group] += starts[group - 1]
    for crossing in range(len(order)):
        place = starts[crossings[0, crossing]]
        order[place], starts[crossings[0, crossing]] = crossing, place + 1
    count, before, last = np.int64(0), np.int64(0), np.int64(-1)
    for place in range(len(order)):
        crossing = order[place]
        low, high = np.int64(crossings[0, crossing]), crossings[1, crossing]
        # Masks, since the compiler would turn a choice into a branch that cannot be predicted.
        before += count - before & last - low >> 63
        seen = np.int64(latest[high])
        is_new = seen - before - 1 >> 63
        count -= is_new
        number = np.uint64(seen + (count - seen & is_new))
        latest[high], numbers[crossings[2, crossing]], last = number, number, low
        ends[0, number], ends[1, number] = low, high
    return int(count)


@kernel()
def choose_nearest(
    firsts: Unsigned, seconds: Unsigned, distances: Singles, least: Singles, hosts: Unsigned
) -> None:
    """Set each node's host to its nearest neighbour, if that is nearer than its `least`."""
    for edge in range(len(distances)):
        first, second, distance = firsts[edge], seconds[edge], distances[edge]
        if distance < least[first]:
            least[first], hosts[first] = distance, second
        if distance < least[second]:
            least[second], hosts[second] = distance, first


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
