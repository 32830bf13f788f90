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
_PLACES = 55


@inline_kernel
def _mixed(state: Array) -> Array:
    state = (state ^ (state >> np.uint64(30))) * _FIRST_MIX
    state = (state ^ (state >> np.uint64(27))) * _SECOND_MIX
    return state ^ (state >> np.uint64(31))


@inline_kernel
def stream_of(seed: Array, purpose: int) -> Array:
    """The starting state for a `uint64` seed; those of other purposes are unrelated."""
    return _mixed(_mixed(seed + _STRIDE) + np.uint64(purpose))


def streams_of(seeds: NDArray[np.uint64], purpose: int) -> NDArray[np.uint64]:
    """For Python: the `stream_of` each seed."""
    states: NDArray[np.uint64] = stream_of(seeds, purpose)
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


@inline_kernel
def quick_shuffle(owner: Record, items: Array, size: int) -> None:
    """`shuffle` for up to 256 items, with other draws: four from each word, as the digits of a
    fraction. Their joint bias is under `size**4 / 2**55`.
    """
    stream, last = scratch(STREAM), size - 1
    stream.rng = owner.rng
    while last > 0:
        fraction = np.int64(next_word(stream) >> np.uint64(64 - _PLACES))
        for _ in range(4):
            fraction = (fraction & (1 << _PLACES) - 1) * (last + 1)
            other = fraction >> _PLACES
            items[last], items[other] = items[other], items[last]
            last -= 1
            if last == 0:
                break
    owner.rng = stream.rng


@kernel
def shuffle(owner: Record, items: Array, size: int) -> None:
    """Shuffle the first `size` items."""
    stream = scratch(STREAM)  # it stays in a register, where a write to `items` might be `owner`'s
    stream.rng = owner.rng
    for last in range(size - 1, 0, -1):
        other = below(stream, last + 1)
        items[last], items[other] = items[other], items[last]
    owner.rng = stream.rng
