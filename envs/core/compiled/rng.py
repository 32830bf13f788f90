"""SplitMix64 over the `rng` field (`uint64`) of any record, so each game owns its stream."""

import math

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.core.compiled.portable_math import log

STREAM = np.dtype([("rng", np.uint64)])
"""A record that is only a stream."""
_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


@inline_kernel
def _mixed(state: Array) -> Array:
    state = (state ^ (state >> np.uint64(30))) * _FIRST_MIX
    state = (state ^ (state >> np.uint64(27))) * _SECOND_MIX
    return state ^ (state >> np.uint64(31))


def streams_of(seeds: NDArray[np.uint64], purpose: int) -> NDArray[np.uint64]:
    """For Python: a starting state for each seed; those of other purposes are unrelated."""
    states: NDArray[np.uint64] = _mixed(_mixed(seeds + _STRIDE) + np.uint64(purpose))
    return states


def streams(seed: int, count: int, purpose: int = 0) -> NDArray[np.uint64]:
    """For Python: starting states for the seeds `seed`, `seed + 1` and so on."""
    return streams_of(np.arange(count, dtype=np.uint64) + np.uint64(seed), purpose)


@inline_kernel
def next_word(owner: Record) -> Array:
    """64 random bits, as a `uint64`."""
    owner.rng += _STRIDE
    return _mixed(owner.rng)


@inline_kernel
def below(owner: Record, limit: int) -> int:
    """A uniform integer in `range(limit)`; the bias is under `limit / 2**32`."""
    high = np.int64(next_word(owner) >> np.uint64(32))
    return int((high * limit) >> 32)


@inline_kernel
def uniform(owner: Record) -> float:
    """A uniform float in [0, 1)."""
    return float(np.int64(next_word(owner) >> np.uint64(11))) * 2.0**-53


@inline_kernel
def between(owner: Record, low: float, high: float) -> float:
    return low + (high - low) * uniform(owner)


@kernel
def normal_pair(owner: Record) -> tuple[float, float]:
    """Two independent standard normal values, by the polar method."""
    while True:
        x, y = 2.0 * uniform(owner) - 1.0, 2.0 * uniform(owner) - 1.0
        square = x * x + y * y
        if 0.0 < square < 1.0:
            scale = math.sqrt(-2.0 * log(square) / square)
            return x * scale, y * scale


@kernel
def shuffle(owner: Record, items: Array, size: int) -> None:
    """Shuffle the first `size` items."""
    stream = scratch(STREAM)  # it stays in a register, where a write to `items` might be `owner`'s
    stream.rng = owner.rng
    for last in range(size - 1, 0, -1):
        other = below(stream, last + 1)
        items[last], items[other] = items[other], items[last]
    owner.rng = stream.rng
