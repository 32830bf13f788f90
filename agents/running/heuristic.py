"""The stubs through which generic code calls a game's heuristic.

A heuristic runs on true records for speed, so it must read only what the seat to act can see. The
contract suite holds that: the choice is the same in a determinized copy.
"""

from touchline.envs.core.compiled.jit import Array, Record, State, stub

UNDECIDED = -100
"""In place of a later action that a heuristic has yet to choose."""


@stub
def choose(state: State, stream: Record, vector: Array) -> int:
    """A sensible legal action, with any chance taken from `stream`. The game is left as it was.

    With continuous actions, when `vector` is not empty, it fills that and returns `Command.VECTOR`.
    """
    raise NotImplementedError


@stub
def choose_ahead(state: State, stream: Record, vector: Array) -> tuple[int, int, int]:
    """`choose`, and what it would choose at the next two decisions, or `UNDECIDED`.

    It spares a heuristic from planning a move again at each of the decisions that make it up.
    """
    raise NotImplementedError


def choose_one(state: State, stream: Record, vector: Array) -> tuple[int, int, int]:
    """`choose_ahead` for a heuristic that has none."""
    return choose(state, stream, vector), UNDECIDED, UNDECIDED


@stub
def estimate(state: State, seat: int) -> float:
    """The score from 0 to 1 that `seat` can expect from a live game, where search stops a playout.

    Search calls it on determinized copies alone, so it may read every card.
    """
    raise NotImplementedError


def even_share(state: State, seat: int) -> float:
    """The estimate for a game that has none."""
    return float(1 / state.sides)
