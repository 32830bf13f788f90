"""What a game's feature set is built from: features of a view, and of each legal move.

A feature set is a module with the record types `VIEW_FEATURES` and `MOVE_FEATURES` and the kernel
`write`. Saved policies depend on every number, so a test pins them: a change needs a new feature
set beside the old one.

A set that needs tables from the options also has `blank_from(records)`. Its answer, an array of one
record of any type, is then what `write` gets as `blank`.
"""

from typing import Any

import numpy as np

from touchline.agents.policy.move_scorer import lanes
from touchline.envs.core.compiled import bits, simd
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, stub


def feature_record(
    numbers: str, **parts: int | np.dtype[Any] | tuple[np.dtype[Any], int]
) -> np.dtype[Any]:
    """A record of floats: one for each word of `numbers`, then runs of them or other records."""
    fields: list[tuple[Any, ...]] = [(name, "f4") for name in numbers.split()]
    for name, part in parts.items():
        fields.append((name, ("f4", (part,)) if isinstance(part, int) else part))
    return np.dtype(fields)


@stub
def write(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    """Fill the zeroed `view`, and a row of `moves` for each `legal` action, from an observation.

    `blank` holds the options and no game, so nothing hidden is within reach. It may be written to.
    """


@inline_kernel
def copy_values(target: Array, source: Array) -> None:
    """Into `float32`. The last vector overlaps the one before."""
    size = len(target)
    if size >= 8:
        for first in range(0, size - 8, 8):
            simd.store(target, first, simd.load_singles(source, first, 8))
        simd.store(target, size - 8, simd.load_singles(source, size - 8, 8))
    elif size >= 4:
        simd.store(target, 0, simd.load_singles(source, 0, 4))
        simd.store(target, size - 4, simd.load_singles(source, size - 4, 4))
    else:
        for index in range(size):
            target[index] = source[index]


@inline_kernel
def set_from(flags: Array, first: int) -> int:
    """A bit for each flag that is set, of the 64 from `first` on."""
    return lanes.nonzero_from(flags, 0, len(flags), first)


@inline_kernel
def first_set(flags: Array) -> int:
    """The first flag that is set, or -1."""
    found = -1
    for first in range((len(flags) - 1) & -64, -1, -64):
        word = set_from(flags, first)
        found = first + bits.lowest(word) if word else found
    return found
