"""From a user's seed to the streams of a game, of its sampler and of a determinized copy."""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.record import MAX_SEATS
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.validation import whole_number

MAX_SEED = 2**64 - 1
Seeds: TypeAlias = int | Sequence[int] | NDArray[Any] | None
"""One seed for many games, or a seed for each."""
_GAME_SEED_BITS = 48  # spreadsheets and JavaScript keep such numbers exact
_LUCK_BLOCK = 256


class Purpose(IntEnum):
    """One seed gives unrelated streams, so that a search with the game's seed foresees nothing."""

    GAME = 0
    SAMPLER = 1
    DETERMINIZE = 2
    SEAT = 3  # and up: one for the agent in each seat
    SEATING = SEAT + MAX_SEATS
    FIRST_SEED = SEATING + 1


def checked_seed(seed: int | None) -> int:
    """The seed itself, or a fresh one for `None`."""
    return secrets.randbits(64) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def streams(seed: int | None, count: int, purpose: Purpose) -> NDArray[np.uint64]:
    return rng.streams(checked_seed(seed), count, purpose)


def first_seed(seed: int | None) -> int:
    """Where the seeds of a run's games count up from. It lies far from that of any other seed."""
    return int(streams(seed, 1, Purpose.FIRST_SEED)[0]) % (1 << _GAME_SEED_BITS)


def game_seeds(seed: Seeds, count: int) -> NDArray[np.uint64]:
    """A seed for each of `count` games: those of a list, or else the numbers from `first_seed`."""
    listed: Any = seed
    if not isinstance(seed, list | tuple | range) and getattr(seed, "ndim", 0) != 1:
        return np.arange(count, dtype=np.uint64) + np.uint64(first_seed(listed))
    if len(listed) != count:
        raise OptionError(f"a list of seeds must have {count:,}, one a game, not {len(listed):,}")
    if getattr(seed, "dtype", None) != np.uint64:
        listed = [whole_number("each seed", one, 0, MAX_SEED) for one in listed]
    return np.array(listed, dtype=np.uint64)


def luck(seed: int, games: range, width: int, purpose: str = "seats") -> NDArray[np.uint64]:
    """(games, width): seeds for the agents in these games of a run.

    An agent can run its own generator backwards. These come through SHAKE, so that doing so leads
    neither to `seed`, which deals the cards, nor to another agent's luck.
    """
    blocks = range(games.start // _LUCK_BLOCK, -(-games.stop // _LUCK_BLOCK))
    rows = min(_LUCK_BLOCK, games.stop)
    words = _hashed((f"{purpose} {seed} {block}" for block in blocks), rows * width)
    return words.reshape(-1, width)[games.start % _LUCK_BLOCK :][: len(games)]


def luck_of_each(seeds: NDArray[np.uint64], width: int) -> NDArray[np.uint64]:
    """As `luck`, for games that each have a seed of their own."""
    return _hashed((f"game {seed}" for seed in seeds.tolist()), width)


def _hashed(keys: Iterable[str], words: int) -> NDArray[np.uint64]:
    content = b"".join(hashlib.shake_128(key.encode()).digest(8 * words) for key in keys)
    return np.frombuffer(content, "<u8").astype(np.uint64).reshape(-1, words)


def episode_keys(count: int) -> NDArray[np.uint64]:
    """One for each record. They owe nothing to any seed, so that they cannot give one away."""
    return np.frombuffer(secrets.token_bytes(8 * count), dtype=np.uint64)


def episode_numbers(
    keys: NDArray[np.uint64], states: NDArray[Any], seats: NDArray[Any] | None = None
) -> NDArray[np.int64]:
    """A number for one of `seats`, or else the seat to act, in each record's present game."""
    seats = states["seat"] if seats is None else seats
    which = states["deals"].astype(np.uint64) << np.uint64(8) | seats.astype(np.uint64)
    mixed = rng.streams_of(rng.streams_of(keys + which, 0) ^ keys, 0)
    return (mixed >> np.uint64(1)).astype(np.int64)
