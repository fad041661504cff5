from dataclasses import asdict, replace

import numpy as np
import pytest

from reelcut.regions.default.blocks import blocks_of
from reelcut.regions.default.costs import region_costs
from reelcut.regions.default.frames import cell_frames
from reelcut.regions.default.settings import DEFAULTS, Weights
from reelcut.sources.opening import open_frames
from tests.oracles import cells as oracle
from tests.regions.scenes import moving_disc, with_noise


@pytest.fixture(scope="module")
def graph():
    frames = moving_disc(6, (48, 64), pan=1)[0]
    frames[:, :12, :24], frames[:, :12, 24:] = 0, 255  # Two plain surfaces.
    frames[:, -14:] = with_noise(np.full_like(frames[:, -14:], 40), 4)  # And a noisy one.
    return next(blocks_of(cell_frames(open_frames(frames), None), None, DEFAULTS))[0].graph


@pytest.mark.parametrize("name", asdict(Weights()))
def test_each_term_is_its_formula(graph, name):
    alone = Weights(**{other: float(other == name) for other in asdict(Weights())})
    found, edges = region_costs(graph, replace(DEFAULTS, weights=alone)), np.s_[::5]
    expected = [oracle.cost_terms(graph, edge, DEFAULTS)[name] for edge in range(len(found))[edges]]
    assert np.ptp(expected) > 0.1
    assert found[edges] == pytest.approx(expected, abs=0.02)


def test_the_cost_is_the_weighted_sum_of_the_terms(graph):
    terms = oracle.cost_terms(graph, 0, DEFAULTS)
    expected = sum(weight * terms[name] for name, weight in asdict(DEFAULTS.weights).items())
    assert region_costs(graph, DEFAULTS)[0] == pytest.approx(expected, abs=0.02)
