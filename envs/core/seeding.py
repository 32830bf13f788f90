"""From a user's seed to the streams of a game, of its sampler and of a determinized copy."""

import secrets
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled import rng
from touchline.envs.core.validation import whole_number

MAX_SEED = 2**64 - 1


class Purpose(IntEnum):
    """One seed gives unrelated streams, so that a search with the game's seed foresees nothing."""

    GAME = 0
    SAMPLER = 1
    DETERMINIZE = 2
    SEAT = 3  # and up: one for the agent in each seat


def checked_seed(seed: int | None) -> int:
    """The seed itself, or a fresh one for `None`."""
    return secrets.randbits(64) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def streams(seed: int | None, count: int, purpose: Purpose) -> NDArray[np.uint64]:
    return rng.streams(checked_seed(seed), count, purpose)
