"""Disjoint sets, held as a forest in which no node's parent comes after it."""

from reelcut_kernels.arrays import Unsigned
from reelcut_kernels.policy import kernel


@kernel()
def join(parents: Unsigned, first: int, second: int) -> None:
    """Unite the sets of two nodes."""
    while parents[first] != parents[second]:  # Rem's algorithm, with splicing.
        if parents[first] < parents[second]:
            first, second = second, first
        above = parents[first]
        parents[first] = parents[second]
        first = above


@kernel()
def join_pairs(parents: Unsigned, firsts: Unsigned, seconds: Unsigned) -> None:
    """Unite the sets of each pair of nodes."""
    for pair in range(len(firsts)):
        join(parents, firsts[pair], seconds[pair])


@kernel()
def number_sets(parents: Unsigned) -> int:
    """Replace each parent by the number of its set, in order of first node. Returns the count."""
    count = 0
    for node in range(len(parents)):
        if parents[node] == node:
            parents[node] = count
            count += 1
        else:
            parents[node] = parents[parents[node]]
    return count
