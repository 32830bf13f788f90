"""The heuristics: a module for each game, named after it, with the kernels `choose` and `estimate`.

They run on true records for speed, so they must read only what the seat to act can see. A test
holds that: the choice is the same in a determinized copy.
"""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

from touchline.envs.core.compiled import play
from touchline.envs.core.compiled.jit import Array, Function, Record, dispatch
from touchline.envs.core.compiled.rules import rules_of


def has_heuristic(name: str) -> bool:
    return importlib.util.find_spec(f"{__name__}.{name}") is not None


def _by_game(default: Function) -> Function:
    """A call compiles to the kernel of this name in the game's module, if the game has one."""

    def pick(record: Any, *_: Any) -> Callable[..., Any]:
        name = rules_of(record).name
        if not has_heuristic(name):
            return default
        found: Function = getattr(importlib.import_module(f"{__name__}.{name}"), default.__name__)
        return found

    dispatch(default, pick)
    return default


@_by_game
def choose(game: Record, dice: Record, vector: Array) -> int:
    """A sensible legal action, with any chance taken from `dice`. The game is left as it was.

    With continuous actions, when `vector` is not empty, it fills that and returns `Command.VECTOR`.
    """
    return play.random_decision(game, dice, vector)


@_by_game
def estimate(game: Record, seat: int) -> float:
    """The score from 0 to 1 that `seat` can expect from a live game, where search stops a playout.

    Search calls it on determinized copies alone, so it may read every card.
    """
    return float(1 / game.sides)
