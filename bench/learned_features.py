"""The events paper's temporal-context features: small networks, each trained on one sequence.

The paper gives them one sentence, so these are assumptions. The input is the 64 leading principal
components of the standardised features. There is one hidden layer of 32 tanh units, whose values
are the new features. Training is 100 full-batch Adam steps on the squared error. A sequence is
mirrored at its ends.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale
from torch import nn

INPUTS, HIDDEN = 64, 32
STEPS, LEARNING_RATE = 100, 0.01


def predictor(features: np.ndarray, seed: int, offsets: Sequence[int]) -> np.ndarray:
    """The hidden layer of a network that predicts, from each frame, those at `offsets` from it."""
    torch.manual_seed(seed)
    frames = _inputs(features)
    targets = _neighbours(frames, offsets).flatten(1)
    encode = nn.Sequential(nn.Linear(frames.shape[1], HIDDEN), nn.Tanh())
    network = nn.Sequential(encode, nn.Linear(HIDDEN, targets.shape[1]))
    _train(network, frames, targets)
    return encode(frames).detach().numpy()


def lstm_autoencoder(features: np.ndarray, seed: int) -> np.ndarray:
    """The code from which one LSTM rebuilds what another read: a frame and one on each side."""
    torch.manual_seed(seed)
    windows = _neighbours(_inputs(features), (-1, 0, 1))
    network = _Autoencoder(windows.shape[2])
    _train(network, windows, windows)
    return network.encode(windows).detach().numpy()


LEARNERS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "NNF n=1": partial(predictor, offsets=[1]),
    **{
        f"NNFB n={n}": partial(predictor, offsets=[*range(-n, 0), *range(1, n + 1)])
        for n in range(2, 6)
    },
    "LSTM n=1": lstm_autoencoder,
}


class _Autoencoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder = nn.LSTM(width, HIDDEN, batch_first=True)
        self.decoder = nn.LSTM(HIDDEN, HIDDEN, batch_first=True)
        self.output = nn.Linear(HIDDEN, width)

    def encode(self, windows: torch.Tensor) -> torch.Tensor:
        return self.encoder(windows)[0][:, -1]

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        codes = self.encode(windows)[:, None].expand(-1, windows.shape[1], -1)
        return self.output(self.decoder(codes)[0])


def _inputs(features: np.ndarray) -> torch.Tensor:
    components = PCA(min(INPUTS, *features.shape), random_state=0).fit_transform(scale(features))
    return torch.tensor(components / components.std(), dtype=torch.float32)


def _neighbours(frames: torch.Tensor, offsets: Sequence[int]) -> torch.Tensor:
    """(K, P) -> (K, len(offsets), P)."""
    reach, places = max(map(abs, offsets)), np.arange(len(frames))
    mirrored = np.pad(places, reach, mode="reflect")
    return frames[mirrored[places[:, None] + reach + np.array(offsets)]]


def _train(network: nn.Module, inputs: torch.Tensor, targets: torch.Tensor) -> None:
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    for _ in range(STEPS):
        optimiser.zero_grad()
        nn.functional.mse_loss(network(inputs), targets).backward()
        optimiser.step()
