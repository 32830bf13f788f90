"""From a user's seed to the streams of a game, of its sampler and of a determinized copy."""

import secrets
from enum import IntEnum
from typing import Any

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


def episode_keys(count: int) -> NDArray[np.uint64]:
    """One for each record. They owe nothing to any seed, so that they cannot give one away."""
    return np.frombuffer(secrets.token_bytes(8 * count), dtype=np.uint64)


def episode_numbers(keys: NDArray[np.uint64], states: NDArray[Any]) -> NDArray[np.int64]:
    """A number for the seat to act in each record's present game."""
    which = states["deals"].astype(np.uint64) << np.uint64(8) | states["seat"].astype(np.uint64)
    mixed = rng.streams_of(rng.streams_of(keys + which, 0) ^ keys, 0)
    return (mixed >> np.uint64(1)).astype(np.int64)
