"""Leading eigenvectors of a matrix that is known only through costly products."""

from collections.abc import Callable

import numpy as np

from reelcut.arrays import Doubles

_SPARE_VECTORS = 10  # A block this much wider than the answer gets past clustered eigenvalues.
_BLOCKS_KEPT = 8  # The basis restarts at this size, which bounds the memory.
_MAX_PRODUCTS = 400  # Reached only where eigenvalues tie, so that no answer is the right one.


def leading_eigenvectors(
    times: Callable[[Doubles], Doubles], size: int, count: int, tolerance: float
) -> Doubles:
    """The top `count` eigenvectors, as columns, of a positive semi-definite matrix.

    Block Lanczos with thick restarts: it needs a few products with many vectors, where ARPACK
    needs many products with one. It stops when each residual is within `tolerance` of the
    largest eigenvalue.
    """
    width = count + _SPARE_VECTORS
    room = _BLOCKS_KEPT * width
    if size <= room:
        return np.linalg.eigh(times(np.eye(size)))[1][:, ::-1][:, :count]
    basis, images = np.empty((room, size)), np.empty((room, size))
    block, used = np.random.default_rng(0).standard_normal((size, width)), 0
    for _ in range(_MAX_PRODUCTS):
        for _ in range(2):  # Once leaves rounding errors as large as a small residual.
            block = np.linalg.qr(block - basis[:used].T @ (basis[:used] @ block))[0]
        basis[used : used + width], images[used : used + width] = block.T, times(block).T
        used += width
        values, mixes = np.linalg.eigh(basis[:used] @ images[:used].T)
        values, mixes = values[::-1], mixes[:, ::-1]
        vectors = basis[:used].T @ mixes[:, :width]
        block = images[:used].T @ mixes[:, :width] - vectors * values[:width]
        if np.linalg.norm(block[:, :count], axis=0).max() <= tolerance * values[0]:
            break
        if used == room:
            used = room // 2
            basis[:used], images[:used] = mixes[:, :used].T @ basis, mixes[:, :used].T @ images
    return np.ascontiguousarray(vectors[:, :count])
