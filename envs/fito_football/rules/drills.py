"""A drill's clock and its result. It is the task of `player_0`, which wins if it passes."""

from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.record import finish
from touchline.envs.fito_football.state import Ending, Phase, is_throw


@inline_kernel
def _is_cleared(state: State) -> bool:
    return bool(state.seat == 1 and (is_throw(state.phase) or state.phase == Phase.CORNER))


@kernel
def judge(state: State) -> None:
    """Every move takes the same time, so that the clock counts the moves that are left."""
    state.clock += state.think_seconds
    is_late = state.half_seconds - state.clock < 0.5 * state.think_seconds
    # A foul moves the die to where it was made, which would be a way out of any danger.
    has_fouled = state.phase == Phase.FOUL and state.seat == 0
    is_decided = state.phase == Phase.KICK_OFF or (_is_cleared(state) and not state.holds_lead)
    if is_late or has_fouled or is_decided:
        if state.goals[0] > state.goals[1] and not has_fouled:
            finish(state, 0b01, Ending.DRILL_PASSED)
        else:
            finish(state, 0b10, Ending.DRILL_FAILED)
