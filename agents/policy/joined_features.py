"""A game's own feature set and the one on its entities, side by side."""

from typing import NamedTuple

from touchline.agents.policy.entity_features import kernel as entity_kernel
from touchline.agents.policy.entity_features.kernel import Program
from touchline.envs.core.compiled.jit import Array, Record, kernel, stub
from touchline.envs.core.compiled.memory import clear, copy


class Joined(NamedTuple):
    """What each of the two sets works in. The own set's features come last."""

    program: Program
    blank: Array
    view_size: int
    moves: Array
    """Room for the own set's features of each move, which it writes in rows of their own width."""


@stub
def write_own(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    """The own set's `feature_sets.write`."""


@kernel
def write(both: Joined, row: Array, legal: Array, view: Array, moves: Array) -> None:
    own, first = both.moves[: len(legal)], len(view) - both.view_size
    entity_kernel.write(both.program, row, legal, view[:first], moves)
    clear(own)
    write_own(both.blank[0], row, legal, view[first:], own)
    for index in range(len(legal)):
        copy(moves[index, moves.shape[1] - own.shape[1] :], own[index])
