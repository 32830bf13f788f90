"""Redealing what a seat cannot see."""

from touchline.envs.core.compiled.jit import State, kernel


@kernel
def determinize(state: State, seat: int) -> None:
    """Nothing is hidden but the errors to come, and the core gives those a new stream."""
    state.last_shot.rng = 0  # a copy of the true stream, from which those errors would follow
