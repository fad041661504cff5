"""Three spectral embeddings of a pixel graph: exact, by column sampling, and Nyström's.

Each returns (pixels, rank) with orthonormal columns: eigenvectors of D^-½ W D^-½, or of the
method's estimate of it, up to a rotation that k-means does not see.
"""

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Singles
from reelcut.regions.paper.eigen import leading_eigenpairs, whitening
from reelcut.regions.paper.pixel_graph import PixelGraph, times
from reelcut_kernels.regions.paper.products import Block, multiply

# A usual degree is in the tens. Without a floor, pixels that are all but isolated take over.
MIN_DEGREE = 0.1
MIN_EIGENVALUE = 1e-5  # Smaller ones are float32 noise, and are left out of an inverse.
ROWS_AT_ONCE = 8192


def exact_embedding(graph: PixelGraph, rank: int, rng: np.random.Generator) -> Singles:
    """Section 3.2.1 of Ghafarianzadeh, Blaschko and Sibley (2014). O(n rank) memory."""
    affinity = graph.block(graph.pixels, graph.pixels)
    return _normalised_eigenpairs(affinity, _degree_scale(affinity), rank, rng)[1]


def column_embedding(
    graph: PixelGraph, chosen: NDArray[np.int64], rank: int, rng: np.random.Generator
) -> Singles:
    """Their section 3.2.2, after Li et al. (2011), from the `chosen` columns C. O(n rank) memory.

    V and Λ are the leading eigenpairs of C's square block, normalised by its degrees D*.
    Q = C D*^-½ V Λ^-1 extends them to every pixel, and W is taken to be Q Λ Qᵀ.
    """
    sample = graph.subset(chosen)
    square = graph.block(sample, sample)
    scale = _degree_scale(square)
    values, vectors = _normalised_eigenpairs(square, scale, rank, rng)
    vectors *= _inverse(values)
    extended = times(graph.block(graph.pixels, sample)._replace(column_scale=scale), vectors)
    del vectors
    degrees = extended @ (values * extended.sum(axis=0, dtype=np.float64)).astype(np.float32)
    extended *= _inverse_root(degrees)[:, None]
    transform = whitening(extended.T @ extended).astype(np.float32)
    for rows in _row_blocks(extended):
        rows[:] = rows @ transform
    return extended


def nystrom_embedding(graph: PixelGraph, chosen: NDArray[np.int64], rank: int) -> Singles:
    """Fowlkes et al. (2004), for a square block A that is indefinite: W is taken to be C A⁺ Cᵀ.

    C is stored densely. O(n m² + m³) time and O(n m) memory for m columns.
    """
    identity = np.eye(len(chosen), dtype=np.float32)
    columns = times(graph.block(graph.pixels, graph.subset(chosen)), identity).astype(np.float64)
    del identity
    values, vectors = np.linalg.eigh(columns[chosen])
    inverse = (vectors * _inverse(values)) @ vectors.T
    del vectors
    columns *= _inverse_root(columns @ (inverse @ columns.sum(axis=0)))[:, None]

    # The estimate is now C A⁺ Cᵀ. Solve it in an orthonormal basis of C's span.
    gram = columns.T @ columns
    to_basis = whitening(gram)
    in_basis = gram @ to_basis
    del gram
    leading = np.linalg.eigh(in_basis.T @ inverse @ in_basis)[1][:, ::-1][:, :rank]
    return np.asarray(columns @ (to_basis @ leading), np.float32)


def normalise_rows(embedding: Singles) -> None:
    """Scale each row to unit length. A pixel with no sampled neighbour keeps its row of zeros."""
    for rows in _row_blocks(embedding):
        lengths = np.linalg.norm(rows.astype(np.float64), axis=1, keepdims=True)
        np.divide(rows, lengths, out=rows, where=lengths > 0)


def _degree_scale(square: Block) -> Singles:
    return _inverse_root(times(square, np.ones((len(square.row_scale), 1), np.float32))[:, 0])


def _normalised_eigenpairs(
    square: Block, scale: Singles, rank: int, rng: np.random.Generator
) -> tuple[Singles, Singles]:
    def operator(x: Singles, gain: float, shift: float, keep: float, out: Singles) -> None:
        scaled = square._replace(row_scale=scale * np.float32(gain), column_scale=scale)
        multiply(scaled, x, np.float32(shift), np.float32(keep), out)

    return leading_eigenpairs(operator, len(scale), rank, rng)


def _inverse_root(degrees: NDArray[np.floating]) -> Singles:
    return np.asarray(np.maximum(degrees, MIN_DEGREE) ** -0.5, np.float32)


def _inverse(values: NDArray[np.floating]) -> NDArray[np.floating]:
    inverse = np.zeros_like(values)
    np.divide(1, values, out=inverse, where=abs(values) > MIN_EIGENVALUE)
    return inverse


def _row_blocks(matrix: Singles) -> list[Singles]:
    """Views, so that work on a matrix needs no second copy of it."""
    return np.split(matrix, range(ROWS_AT_ONCE, len(matrix), ROWS_AT_ONCE))
