"""What a game's feature set is built from: features of a view, and of each legal move.

A feature set is a module with the record types `VIEW_FEATURES` and `MOVE_FEATURES` and the kernel
`write`. Saved policies depend on every number, so a test pins them: a change needs a new feature
set beside the old one.
"""

from typing import Any

import numpy as np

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
    for index in range(len(target)):
        target[index] = source[index]


@inline_kernel
def first_set(flags: Array) -> int:
    """The first flag that is set, or -1."""
    for index in range(len(flags)):
        if flags[index]:
            return index
    return -1
