"""Formations, turns, the end of a half and the result (C2–C5, C20–C24)."""

from touchline.envs.card_battler.cards import FORMATIONS, LINES
from touchline.envs.card_battler.rules import piles
from touchline.envs.card_battler.rules.seating import ask, ask_after_signal, own_team, partner
from touchline.envs.card_battler.rules.setup import clear_exchange, is_first_half, start_half
from touchline.envs.card_battler.rules.shootout import start_shootout
from touchline.envs.card_battler.state import NOBODY, Ending, News, Period, Phase, Tiebreak
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy
from touchline.envs.core.compiled.record import announce, finish, score, side_seats


@kernel
def _start_turn(state: State, side: int, draws: int) -> None:
    """C3."""
    state.active = side
    announce(state, News.TURN, side, piles.side_draws(state, side, draws), 0)
    ask_after_signal(state, side, Phase.ATTACK)


@inline_kernel
def set_lines(team: Record, formation: int) -> None:
    for line in range(LINES):
        team.lines[line] = FORMATIONS[formation, line]


@kernel
def line_up(state: State, formation: int) -> None:
    """Choose a formation, then draw up to a starting hand; the kick-off side first (C2, C21)."""
    team = own_team(state)
    set_lines(team, formation)
    copy(team.lasting, team.lines)
    announce(state, News.LINES_UP, state.seat & 1, formation, 0)
    for seat in range(state.seat, state.seat + state.seats, 2):
        hand = seat % state.seats
        piles.draw(state, hand, max(piles.starting_hand(state) - state.hands[hand].held, 0))
    if state.seat & 1 == state.active:
        ask(state, state.active ^ 1, Phase.FORMATION)
    else:
        _start_turn(state, state.active, 1)


@kernel
def _end_half(state: State) -> None:
    """More goals win (C22); the option `tiebreak` says what follows a level match (C23)."""
    margin = state.teams[0].goals - state.teams[1].goals
    full_time = state.period == Period.SECOND_HALF
    goes_on = margin == 0 and full_time and state.tiebreak == Tiebreak.EXTRA_TIME
    if is_first_half(state) or goes_on:
        start_half(state, state.period + 1)
    elif margin != 0:
        winners = side_seats(state, 0 if margin > 0 else 1)
        finish(state, winners, Ending.FULL_TIME if full_time else Ending.EXTRA_TIME)
    elif state.tiebreak == Tiebreak.DRAW:
        finish(state, 0, Ending.LEVEL_AT_FULL_TIME)
    else:
        start_shootout(state)


@inline_kernel
def _next_turn(state: State) -> None:
    """Who plays next (C5); once drawing has stopped, one more turn is played (C20, C22)."""
    team, conceded = state.teams[state.active], state.conceded
    team.lead = partner(state, team.lead)
    state.conceded = NOBODY
    if state.last_turn:
        state.last_turn = False
        _end_half(state)
    else:
        state.last_turn = state.drawable == 0
        scored = conceded != NOBODY
        _start_turn(state, conceded if scored else state.active ^ 1, 2 if scored else 1)


@kernel
def _trim_hands(state: State) -> None:
    """The active side discards down to the limit before the next turn (C4)."""
    lead = state.teams[state.active].lead
    seat = lead if state.hands[lead].held > piles.hand_limit(state) else partner(state, lead)
    if state.hands[seat].held > piles.hand_limit(state):
        state.phase, state.seat = Phase.DISCARD, seat
    else:
        _next_turn(state)


@kernel
def discard(state: State, card: int) -> None:
    piles.spend(state, state.seat, card)
    announce(state, News.DISCARDS, state.seat, card, 0)
    _trim_hands(state)


@kernel
def end_turn(state: State) -> None:
    """The exchange is over, and with it midfield roles (C7) and Formation Switches (C18)."""
    clear_exchange(state)
    state.played = False
    for side in range(2):
        team = state.teams[side]
        copy(team.lines, team.lasting)
        team.switched = False
        clear(team.role)
        clear(team.signal)
    _trim_hands(state)


@kernel
def pass_turn(state: State) -> None:
    """A side that plays nothing draws again (C3)."""
    announce(state, News.PASSES, state.active, piles.side_draws(state, state.active, 1), 0)
    end_turn(state)


@kernel
def concede(state: State, side: int) -> None:
    """A goal ends the turn (C9)."""
    scorer = side ^ 1
    state.teams[scorer].goals += 1
    state.conceded = side
    announce(state, News.SCORES, scorer, state.teams[scorer].goals, state.teams[side].goals)
    if state.pays_score:
        score(state, side_seats(state, scorer), 1.0)
    end_turn(state)
