"""Three spectral embeddings of a pixel graph: exact, by column sampling, and Nyström's.

Each is (pixels, rank): eigenvectors of D^-½ W D^-½, or of the method's estimate of it, up to a
rotation and a factor on each row, neither of which k-means on unit rows can see.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from reelcut import progress
from reelcut.arrays import Doubles, Indices, Singles
from reelcut.regions.paper.coarse import from_coarse, is_worthwhile
from reelcut.regions.paper.eigen import leading_eigenvectors, whitening
from reelcut.regions.paper.pixel_graph import Normalised, PixelGraph, inverse_root, row_sums
from reelcut.regions.paper.scratch import Scratch
from reelcut.regions.paper.vectors import Vectors, beside, windows
from reelcut_kernels.regions.paper.products import add_product

Embedding = Callable[[Sequence[Indices]], Iterator[Singles]]
"""From some pixels of each frame to their rows, in blocks. It is never stored whole."""

MIN_EIGENVALUE = 1e-5  # Smaller ones are float32 noise, and are left out of an inverse.
ROWS_AT_ONCE = 8192


def every_pixel(graph: PixelGraph) -> list[Indices]:
    """The argument for which an embedding gives all its rows."""
    return [np.arange(math.prod(graph.size))] * graph.n_frames


def exact_embedding(
    graph: PixelGraph, rank: int, scratch: Scratch, rng: np.random.Generator
) -> Embedding:
    """Section 3.2.1 of Ghafarianzadeh, Blaschko and Sibley (2014)."""
    square = Normalised(graph, every_pixel(graph), scratch)
    vectors, _, rotation = _eigenpairs(graph, square, rank, scratch, rng)
    return lambda wanted: _stored_rows(vectors.times(rotation), wanted)


def column_embedding(
    graph: PixelGraph,
    chosen: Sequence[Indices],
    rank: int,
    scratch: Scratch,
    rng: np.random.Generator,
) -> Embedding:
    """Their section 3.2.2, after Li et al. (2011), from the columns C `chosen` in each frame.

    V and Λ are the leading eigenpairs of C's square block, normalised by its degrees D*.
    Q = C D*^-½ V Λ^-1 extends them to every pixel, and W is taken to be Q Λ Qᵀ.
    """
    square = Normalised(graph, chosen, scratch)
    vectors, values, rotation = _eigenpairs(graph, square, rank, scratch, rng)
    progress.begin("extension")
    to_q = rotation * _inverse(values)

    def extended(matrix: Doubles, wanted: Sequence[Indices]) -> Iterator[Singles]:
        if sum(map(len, wanted)) < sum(square.sizes):  # Rotate whichever has fewer rows.
            blocks = _extended(graph, square, vectors, square.scale, wanted)
            return (rows @ matrix.astype(np.float32) for rows in blocks)
        return _extended(graph, square, vectors.times(matrix), square.scale, wanted)

    totals = np.zeros(rank)  # Qᵀ 1, from the sums of C's columns.
    for frame, rows in enumerate(vectors):
        sample = square.columns(frame).pixels
        sums = row_sums(
            graph.block(sample, graph.indexed(graph.pixels(other)), other - frame)
            for other in beside(frame, graph.n_frames)
        )
        totals += (sums * square.scale(frame)) @ rows @ to_q
    gram, to_degrees = np.zeros((rank, rank)), (values * totals).astype(np.float32)
    for rows in extended(to_q, every_pixel(graph)):
        rows *= inverse_root(rows @ to_degrees)[:, None]
        gram += rows.T @ rows
        progress.advance(len(rows) / (graph.n_frames * math.prod(graph.size)))
    return partial(extended, to_q @ whitening(gram))


def nystrom_embedding(
    graph: PixelGraph, chosen: Sequence[Indices], rank: int, scratch: Scratch
) -> Embedding:
    """Fowlkes et al. (2004), for a square block A that is indefinite: W is taken to be C A⁺ Cᵀ.

    C is stored densely. O(n m² + m³) time and O(n m) memory for m columns.
    """
    progress.begin("eigenvectors")
    square = Normalised(graph, chosen, scratch)
    identity = np.split(np.eye(sum(square.sizes), dtype=np.float32), np.cumsum(square.sizes)[:-1])

    def ones(frame: int) -> Singles:
        return np.ones(square.sizes[frame], np.float32)

    block, columns = (
        np.concatenate(list(_extended(graph, square, identity, ones, rows)), dtype=np.float64)
        for rows in (chosen, every_pixel(graph))
    )
    del identity
    values, vectors = np.linalg.eigh(block)
    inverse = (vectors * _inverse(values)) @ vectors.T
    del vectors, block
    columns *= inverse_root(columns @ (inverse @ columns.sum(axis=0)))[:, None]

    # The estimate is now C A⁺ Cᵀ. Solve it in an orthonormal basis of C's span.
    gram = columns.T @ columns
    to_basis = whitening(gram, np.float64)
    in_basis = gram @ to_basis
    del gram
    leading = np.linalg.eigh(in_basis.T @ inverse @ in_basis)[1][:, ::-1][:, :rank]
    rows = np.asarray(columns @ (to_basis @ leading), np.float32)
    return partial(_stored_rows, np.split(rows, graph.n_frames))


def _eigenpairs(
    graph: PixelGraph, square: Normalised, rank: int, scratch: Scratch, rng: np.random.Generator
) -> tuple[Vectors, Doubles, Doubles]:
    """Vectors, the leading eigenvalues, and the rotation from the first to their eigenvectors."""
    n_pixels = sum(square.sizes)
    n_links = graph.n_neighbours * n_pixels / (graph.n_frames * math.prod(graph.size))
    if is_worthwhile(n_pixels, n_links, rank):
        vectors, ritz = from_coarse(square, n_links, rank, scratch, rng)
    else:
        progress.begin("eigenvectors")
        vectors, ritz = leading_eigenvectors(square, rank, scratch, rng)
    return vectors, ritz.values[:rank], ritz.rotation[:, :rank]


def _extended(
    graph: PixelGraph,
    square: Normalised,
    vectors: Iterable[Singles],
    scale: Callable[[int], Singles],
    wanted: Sequence[Indices],
) -> Iterator[Singles]:
    """Rows of C diag(scale) vectors, as streamed products with the sampled columns."""
    for frame, window in windows(vectors, graph.n_frames):
        pixels = graph.pixels(frame)
        columns = {other: (square.columns(other), scale(other)) for other in window}
        for part in _parts(wanted[frame]):
            rows, left = pixels.select(part), np.ones(len(part), np.float32)
            out = np.zeros((len(part), window[frame].shape[1]), np.float32)
            for other, (sample, right) in columns.items():
                add_product(
                    graph.block(rows, sample, other - frame), left, right, window[other], out
                )
            yield out


def _stored_rows(vectors: Iterable[Singles], wanted: Sequence[Indices]) -> Iterator[Singles]:
    for rows, which in zip(vectors, wanted, strict=True):
        yield from (rows[part] for part in _parts(which))


def _parts(which: Indices) -> Iterator[Indices]:
    return (which[start : start + ROWS_AT_ONCE] for start in range(0, len(which), ROWS_AT_ONCE))


def _inverse(values: Doubles) -> Doubles:
    inverse = np.zeros_like(values)
    np.divide(1, values, out=inverse, where=abs(values) > MIN_EIGENVALUE)
    return inverse
