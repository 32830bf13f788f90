"""The shoot-out (C25)."""

from touchline.envs.card_battler.actions import SPOTS
from touchline.envs.card_battler.cards import COPIES, KINDS
from touchline.envs.card_battler.rules.piles import empty_hands
from touchline.envs.card_battler.rules.seating import ask
from touchline.envs.card_battler.state import Ending, News, Period, Phase
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.record import announce, finish, score, side_seats

REGULAR_KICKS = 5
CHOSEN_KICKS = 10
"""Pairs of kicks for which the keeper places the Save."""
COUNTED_KICKS = 20
"""The tally stays at this many kicks a side, however long sudden death lasts."""


@inline_kernel
def chance_places_save(state: State) -> bool:
    return bool(state.teams[state.active].kicks >= CHOSEN_KICKS)


@kernel
def place_save(state: State, spot: int) -> None:
    state.save_spot = 1 << spot
    ask(state, state.active, Phase.KICK)


@kernel
def _next_kick(state: State, side: int) -> None:
    state.active = side
    if chance_places_save(state):
        place_save(state, rng.below(state, SPOTS))
    else:
        ask(state, side ^ 1, Phase.PLACE_SAVE)


@kernel
def start_shootout(state: State) -> None:
    """The action cards are put away, and the match's starter kicks first."""
    state.period = Period.SHOOTOUT
    announce(state, News.PERIOD, 0, Period.SHOOTOUT, 0)
    empty_hands(state)
    state.pile_size = 0
    for kind in range(KINDS):
        state.spent[kind] = COPIES[kind]
    _next_kick(state, state.starter)


@kernel
def _cannot_be_caught(team: Record, other: Record) -> bool:
    kicks_left = max(REGULAR_KICKS, team.kicks, other.kicks) - other.kicks
    return bool(team.kicks_scored > other.kicks_scored + kicks_left)


@kernel
def is_decided(state: State) -> bool:
    first, second = state.teams[0], state.teams[1]
    return _cannot_be_caught(first, second) or _cannot_be_caught(second, first)


@kernel
def kick(state: State, spot: int) -> None:
    """Turn a card: anything but the Save scores."""
    taker, keeper = state.teams[state.active], state.teams[state.active ^ 1]
    announce(state, News.KICKS, state.seat, spot, bits.lowest(state.save_spot))
    taker.kicks += 1
    taker.kicks_scored += state.save_spot != 1 << spot
    state.save_spot = 0
    if is_decided(state):
        winners = side_seats(state, state.active ^ (keeper.kicks_scored > taker.kicks_scored))
        score(state, winners, 1.0)
        finish(
            state, winners, Ending.SUDDEN_DEATH if taker.kicks > REGULAR_KICKS else Ending.SHOOTOUT
        )
        return
    if taker.kicks == keeper.kicks == COUNTED_KICKS:
        taker.kicks = keeper.kicks = COUNTED_KICKS - 1
        taker.kicks_scored = keeper.kicks_scored = min(taker.kicks_scored, COUNTED_KICKS - 1)
    _next_kick(state, state.active ^ 1)
