"""What a policy's network reads: facts about a view, and about each legal move.

A game may have a module here, named after it, with the record types `VIEW_FACTS` and `MOVE_FACTS`
and the kernel `write`. Saved policies depend on every number, so a test pins them: a change needs a
new format of policy file, with the old facts kept for the old format.
"""

from typing import Any

import numpy as np

from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, stub


def facts(numbers: str, **parts: int | np.dtype[Any] | tuple[np.dtype[Any], int]) -> np.dtype[Any]:
    """A record of floats: one for each word of `numbers`, then runs of them or other records."""
    fields: list[tuple[Any, ...]] = [(name, "f4") for name in numbers.split()]
    for name, part in parts.items():
        fields.append((name, ("f4", (part,)) if isinstance(part, int) else part))
    return np.dtype(fields)


@stub
def write(table: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    """Fill the zeroed `view`, and a row of `moves` for each `legal` action, from an observation.

    `table` holds the options and no game, so nothing hidden is within reach. It may be written to.
    """


@inline_kernel
def transcribe(target: Array, source: Array) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@inline_kernel
def hot(flags: Array) -> int:
    """The first flag that is set, or -1."""
    for index in range(len(flags)):
        if flags[index]:
            return index
    return -1
