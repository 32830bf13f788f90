"""The feature kernels index by an observation's values, and users may pass any."""

import os
import subprocess
import sys

import numpy as np
import pytest

from touchline.agents.game_agents import agents_of
from touchline.agents.policy.features import Reader
from touchline.envs.catalog import loadable_games
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import kernel
from touchline.envs.core.spaces import view_space

pytestmark = pytest.mark.slow


@kernel
def _mark(row):
    row[row[0]] = 1


@entry
def _planted(row):
    _mark(row)


def odd_observations(space, rng):
    """Samples of the space, any bits, mixtures of those with zeros, and the extremes."""
    samples = np.stack([space.sample() for _ in range(100)])
    bits = np.frombuffer(rng.bytes(samples.nbytes), space.dtype).reshape(samples.shape)
    zeros, shares = np.zeros_like(samples), rng.random((100, 1)) ** 3
    pairs = [(bits, samples), (bits, zeros), (samples, zeros)]
    mixed = [np.where(rng.random(samples.shape) < shares, *pair) for pair in pairs]
    all_ones = np.frombuffer(b"\xff" * space.low.nbytes, space.dtype)  # NaN, as floats
    return np.vstack([samples, bits, *mixed, space.low, space.high, zeros[0], all_ones])


def read_odd_observations():
    with pytest.raises(IndexError):
        _planted(np.full(20, 9, dtype=np.uint8)[:4])
    rng = np.random.default_rng(0)
    for kind in loadable_games():
        for name in (*agents_of(kind).features, "entities"):
            for seats in kind.table_sizes:
                game = kind.with_options(**{"players": seats} if kind.table_sizes[1:] else {})
                space = view_space(game)
                space.seed(0)
                observations = odd_observations(space, rng)
                masks = rng.random((len(observations), game.actions.total)) < 0.3
                masks[0], masks[-4:] = False, True
                Reader(game, name)(observations, masks)


def test_no_observation_or_mask_takes_a_feature_kernel_out_of_bounds():
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    code = f"from {__name__} import read_odd_observations; read_odd_observations()"
    subprocess.run([sys.executable, "-c", code], env=checked, check=True)
