"""The heuristics: a module for each game, named after it, with the kernels `choose` and `estimate`.

They run on true records for speed, so they must read only what the seat to act can see. A test
holds that: the choice is the same in a determinized copy.
"""

import importlib
import importlib.util

from touchline.envs.core.compiled import transition
from touchline.envs.core.compiled.fingerprint import Bindings
from touchline.envs.core.compiled.jit import Array, Record, State, stub


def has_heuristic(name: str) -> bool:
    return importlib.util.find_spec(f"{__name__}.{name}") is not None


def bindings(name: str) -> Bindings:
    if not has_heuristic(name):
        return {choose: transition.random_decision, estimate: _even_share}
    module = importlib.import_module(f"{__name__}.{name}")
    return {choose: module.choose, estimate: module.estimate}


@stub
def choose(state: State, stream: Record, vector: Array) -> int:
    """A sensible legal action, with any chance taken from `stream`. The game is left as it was.

    With continuous actions, when `vector` is not empty, it fills that and returns `Command.VECTOR`.
    """
    raise NotImplementedError


@stub
def estimate(state: State, seat: int) -> float:
    """The score from 0 to 1 that `seat` can expect from a live game, where search stops a playout.

    Search calls it on determinized copies alone, so it may read every card.
    """
    raise NotImplementedError


def _even_share(state: State, seat: int) -> float:
    return float(1 / state.sides)
