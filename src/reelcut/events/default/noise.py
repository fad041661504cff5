"""Measure the noise from frame to frame, in ways that boundaries do not disturb."""

import math

import numpy as np

from reelcut.arrays import Doubles, Indices, Singles
from reelcut_kernels.events.frames import step_products

_LOCAL_FRAMES = 32
_ROUNDING = 1e-10  # In total variances: a squared step that single precision blurs.
_SAMPLE = 4096
_N_LAGS = 5
_ERROR = 3.0  # The standard error of a ratio of two such means of n squares is this over √n.
_MEAN_MARGIN = 1.7  # In wide noise, every cut gains nearly the bound, in level and motion at once.


def largest_gain(shares: Doubles, odds: float) -> float:
    """What a sum of χ²₁ with these weights passes with a chance under exp(-odds).

    The bound is that of Laurent and Massart (2000), with a margin on its mean.
    """
    return float(
        _MEAN_MARGIN * shares.sum()
        + 2 * math.sqrt(odds * (shares @ shares))
        + 2 * odds * shares.max()
    )


def squared_steps(points: Singles) -> Singles:
    """The squared length of the step into each frame."""
    products = np.zeros((len(points), 4), np.float32)
    step_products(points, products)
    return products[:, 0].copy()


def local_noise(squares: Singles) -> Singles:
    """Half the upper quartile of the squared steps near each frame, or of all if that is larger.

    In white noise of any width, that is close to the variance.
    """
    padded = np.pad(squares, (0, -len(squares) % _LOCAL_FRAMES), mode="reflect")
    local = np.pad(np.sort(padded.reshape(-1, _LOCAL_FRAMES))[:, 3 * _LOCAL_FRAMES // 4 - 1], 1)
    busiest = np.maximum(local[1:-1], np.maximum(local[:-2], local[2:]))
    usual = np.quantile(squares, 0.75)
    if usual < _ROUNDING:  # In features that mostly rest, the spikes are the noise.
        usual = np.quantile(np.minimum(squares, np.roll(squares, 1)), 0.995) / 2 + _ROUNDING
    variances = (np.maximum(busiest, usual) / 2).astype(np.float32)
    return np.repeat(variances, _LOCAL_FRAMES)[: len(squares)]


def noise_shares(points: Singles, squares: Singles, noise: Singles) -> Doubles:
    """The shares of the steps' variance along their principal axes, with large steps capped."""
    frames = _sample(len(points), 1) + 1
    sizes = np.maximum(squares[frames], 4 * noise[frames])
    steps = (points[frames] - points[frames - 1]) / np.sqrt(sizes)[:, None]
    shares: Doubles = np.maximum(np.linalg.eigvalsh((steps.T @ steps).astype(float)), 1e-30)
    shares /= shares.sum()
    return shares


def memory(points: Singles) -> Doubles:
    """The typical squared change over 1, 2, 4, ... frames, in those over one. It never falls.

    It is 1 in white noise, the lag in a random walk and up to its square in smooth movement.
    """
    lags, means = 1 << np.arange(_N_LAGS), np.zeros(_N_LAGS)
    if len(points) < 6:
        return means + 1
    frames = _sample(len(points), 1)
    for i, lag in enumerate(lags[3 * lags <= len(points)]):
        some = frames[frames + lag < len(points)]
        changes = points.take(some + lag, axis=0) - points.take(some, axis=0)
        squares = np.sort(np.einsum("ij,ij->i", changes, changes))
        means[i] = squares[len(some) // 4 : -(len(some) // 4)].mean() + _ROUNDING
    error = _ERROR / math.sqrt(len(frames) * min(points.shape[1], 4))
    return np.maximum.accumulate(np.clip(means / means[0] / (1 + error), 1, lags**2))


def dispersion(products: Singles, columns: Indices) -> float:
    """How much more the squared steps in `columns` scatter than those of a Gaussian random walk.

    Heavy tails raise this and slow changes of variance do not, as frames are compared three apart.
    """
    frames = _sample(len(products), 3)[:, None]
    own = products[frames, columns].astype(float)
    same, near, far = (np.sum(own * products[frames + lag, columns]) for lag in (0, 1, 3))
    return float(max((same + 2 * near - 3 * far) / (2 * far + 1e-3 * same + 1e-30), 1))


def whiteness(points: Singles) -> float:
    """1 less the correlation of centred frames with the next ones: from 0 for a walk to 1."""
    same = np.einsum("ij,ij", points, points, dtype=float)
    near = np.einsum("ij,ij", points[1:], points[:-1], dtype=float)
    return float(np.clip(1 - near / (same + 1e-30), 0, 1))


def _sample(count: int, lag: int) -> Indices:
    """Some frames that have one `lag` after them."""
    count = max(count - lag, 0)
    return np.random.default_rng(0).choice(count, min(count, _SAMPLE), replace=False)
