"""From an action to the rule that plays it."""

from touchline.envs.champion.actions import ACTIONS
from touchline.envs.champion.rules import setup, turn
from touchline.envs.core.compiled.jit import State, kernel


@kernel
def apply(state: State, action: int) -> None:
    if action >= ACTIONS.play:
        turn.lay(state, action - ACTIONS.play)
    elif ACTIONS.draw <= action < ACTIONS.reshuffle:
        turn.draw(state, action - ACTIONS.draw)
    elif action == ACTIONS.decline:
        turn.decline(state)
    elif action == ACTIONS.end_turn:
        turn.end_turn(state)
    elif action < ACTIONS.direction:
        turn.place(state, action - ACTIONS.place)
    elif action >= ACTIONS.give:
        turn.give(state, action - ACTIONS.give)
    elif action >= ACTIONS.offer:
        state.offer = action - ACTIONS.offer
    elif action == ACTIONS.reshuffle:
        turn.reshuffle_to_draw(state)
    elif action >= ACTIONS.turn_up:
        setup.turn_up(state, action - ACTIONS.turn_up)
    else:
        setup.choose_direction(state, action - ACTIONS.direction)
