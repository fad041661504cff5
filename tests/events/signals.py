"""Feature sequences with known boundaries."""

import numpy as np
from scipy.signal import lfilter


def noise(seed, n_frames, n_columns=1, correlation=0.0):
    """AR(1) noise of variance 1."""
    white = np.random.default_rng([seed, n_frames, n_columns]).normal(
        size=(n_frames + 500, n_columns)
    )
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], white, axis=0)[500:]


def steps(means, lengths, deviation=1.0, seed=0, correlation=0.0):
    """Noise around each mean in turn, and the boundaries."""
    means = np.asarray(means, float).reshape(len(means), -1)
    lengths = np.broadcast_to(lengths, len(means))
    features = np.repeat(means, lengths, axis=0)
    features += deviation * noise(seed, *features.shape, correlation)
    return features, np.cumsum(lengths)[:-1].tolist()


def states(pattern, n_columns, seed=0):
    """A mean for each letter of `pattern`, at least 8 from the others in each column."""
    rng = np.random.default_rng(seed)
    letters = sorted(set(pattern))
    levels = np.array([rng.permutation(len(letters)) for _ in range(n_columns)]).T * 8.0
    return levels[[letters.index(letter) for letter in pattern]]
