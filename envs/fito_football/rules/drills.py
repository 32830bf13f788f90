"""A drill's clock and its result. It is the task of `player_0`, which wins if it passes."""

from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.record import finish
from touchline.envs.fito_football.state import Ending, Phase, is_throw


@inline_kernel
def _has_lost_possession(state: State) -> bool:
    if state.phase == Phase.FOUL:  # the offender's team is to act
        return bool(state.seat == 0)
    return bool(state.seat == 1 and (is_throw(state.phase) or state.phase == Phase.CORNER))


@kernel
def judge(state: State) -> None:
    """Every move takes the same time, so that the clock counts the moves that are left."""
    state.clock += state.think_seconds
    is_late = state.half_seconds - state.clock < 0.5 * state.think_seconds
    is_broken_up = not state.holds_lead and _has_lost_possession(state)
    if is_late or is_broken_up or state.phase == Phase.KICK_OFF:
        if state.goals[0] > state.goals[1]:
            finish(state, 0b01, Ending.DRILL_PASSED)
        else:
            finish(state, 0b10, Ending.DRILL_FAILED)
