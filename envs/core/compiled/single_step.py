"""Drivers for one game, held in an array of one record because an array is cheaper to pass."""

from touchline.envs.core.compiled import rules, transition
from touchline.envs.core.compiled.bits import spread
from touchline.envs.core.compiled.jit import Array, State, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import OnIllegal, Status

REFUSED = -1
EVENTFUL = -2


def act(states: Array, action: int, vector: Array) -> int:
    """Play an action that is in range, or a command.

    Returns the seat to act; or `EVENTFUL` after a reward or the end; or `REFUSED`, with no change.
    """
    state = states[0]
    if transition.is_illegal(state, action):
        if state.on_illegal == OnIllegal.RAISE:
            return REFUSED
        action = transition.instead_of_illegal(state)
    transition.advance(state, action, vector)
    return EVENTFUL if state.paid or state.status != Status.LIVE else int(state.seat)


def begin(states: Array, starts: Array) -> None:
    transition.begin(states[0], starts)


def act_once(states: Array, action: int, vector: Array) -> int:
    """As `act`, but it stops before any forced move, and returns what it played."""
    state = states[0]
    if transition.is_illegal(state, action):
        action = transition.instead_of_illegal(state)
    if action >= 0:
        rules.apply(state, action)
    else:
        transition.obey(state, action, vector)
    transition.refresh_legal(state)
    return action


def look(states: Array, seat: int, row: Array, masks: Array) -> None:
    """Write a seat's observation, and its mask, which is empty off turn."""
    state = states[0]
    rules.observe(state, seat, row)
    if seat == state.seat:
        spread(masks[0].legal, state.legal)
    else:
        clear(masks[0])


@kernel
def determinize(state: State, seat: int) -> None:
    """Deal the unseen cards again. A move that this leaves forced stays open, to keep the view."""
    # These would tell which seats were asked in reaction windows.
    state.steps = state.acted = 0
    if state.status == Status.LIVE:
        clear(state.rewards)
        state.paid = False
    rules.determinize(state, seat)
    transition.refresh_legal(state)


def redeal(states: Array, seat: int) -> None:
    determinize(states[0], seat)
