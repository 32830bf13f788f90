"""Turns and calls: whose decision comes next, and the two ways to win."""

from touchline.envs.booked.rules import piles, pitch, stack
from touchline.envs.booked.state import ACTIONS_A_TURN, MOST_TURNS_WITHOUT_DRAW, Ending, News, Phase
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.record import announce, finish, score, seat_after

WIN_POINTS = 1.0


@inline_kernel
def must_draw(state: State) -> bool:
    """Whether the next action has to be a draw from the deck (B17)."""
    return bool(state.turns_without_draw > MOST_TURNS_WITHOUT_DRAW)


@inline_kernel
def start_turn(state: State, seat: int) -> None:
    """A turn is three actions (B2)."""
    state.turn = state.seat = seat
    state.phase, state.actions_left = Phase.TURN, ACTIONS_A_TURN
    state.turns_without_draw += state.no_feuds
    if must_draw(state):
        announce(state, News.MUST_DRAW, seat, 0, 0)


@kernel
def _win(state: State, winners: int, ending: int) -> None:
    score(state, winners, WIN_POINTS)
    finish(state, winners, ending)


@kernel
def _go_to_penalties(state: State) -> None:
    """Add up each pitch's ratings; the best total wins, or shares the win (B16)."""
    highest, winners = pitch.highest_rating(state), 0
    for seat in range(state.seats):
        winners |= (state.managers[seat].rating == highest) << seat
    announce(state, News.PENALTIES, state.turn, 0, 0)
    _win(state, winners, Ending.PENALTIES)


@kernel
def run_out(state: State) -> None:
    """The deck's last card has been drawn (B16)."""
    if not state.second_deck:
        piles.make_second_deck(state)
    if state.deck_size > 0:
        announce(state, News.RESHUFFLED, state.turn, state.deck_size, 0)
    else:
        _go_to_penalties(state)


@kernel
def resume_turn(state: State) -> None:
    """After the third action the turn waits only for an instant or a call (B14)."""
    state.phase, state.seat = Phase.TURN, state.turn
    if state.actions_left == 0 and not (
        pitch.has_seven(state.managers[state.turn]) or stack.playable_instants(state, state.turn)
    ):
        start_turn(state, seat_after(state, state.turn, 1))


@kernel
def fail_call(state: State) -> None:
    """Play goes on, and the caller keeps any actions left (B15)."""
    announce(state, News.CALL_FAILED, state.turn, 0, 0)
    resume_turn(state)


@kernel
def _close_call(state: State) -> None:
    """After the last opponent a seven wins; a caller without one may try to mend it (B15)."""
    state.seat = state.turn
    if pitch.has_seven(state.managers[state.turn]):
        announce(state, News.GOAL, state.turn, 0, 0)
        _win(state, 1 << state.turn, Ending.GOAL)
    elif not stack.playable_instants(state, state.turn):
        fail_call(state)


@kernel
def carry_on(state: State, last: int) -> None:
    """Go on to the next decision, now that the seat `last` has acted or passed (B9, B15)."""
    while state.depth > 0:
        if stack.ask_next(state, last, stack.top_of(state).seat):
            return
        starter = state.stack[0].seat
        stack.resolve_top(state)
        if state.depth > 0:
            last = stack.top_of(state).seat
        elif state.phase == Phase.CALL:
            last = seat_after(state, starter, state.seats - 1)  # so that the starter goes on
        else:
            last = state.turn
    if state.phase != Phase.TURN and stack.ask_next(state, last, state.turn):
        return
    if state.phase == Phase.CALL:
        _close_call(state)
    else:
        resume_turn(state)
