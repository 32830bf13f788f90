"""The heuristic of High Card's version 1. No order of play is better than another."""

from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import kernel


@kernel
def choose(state, stream, vector):
    return bits.nth(state.legal, 0)
