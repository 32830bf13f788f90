"""The start of a match and of each half (C1, C21, C24)."""

from touchline.envs.card_battler.cards import FULL_BENCH
from touchline.envs.card_battler.rules.piles import deal
from touchline.envs.card_battler.rules.seating import ask
from touchline.envs.card_battler.state import NOBODY, Choice, News, Period, Phase
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import announce, first_seat


@inline_kernel
def is_first_half(state: State) -> bool:
    return bool(state.period == Period.FIRST_HALF or state.period == Period.EXTRA_FIRST_HALF)


@kernel
def half_size(state: State, period: int) -> int:
    """The cards that a half starts with: half the pile (C1), or half of that half (C24)."""
    regular = 24 if state.seats == 4 else 25
    if period <= Period.SECOND_HALF:
        return regular
    return regular // 2 if period == Period.EXTRA_FIRST_HALF else regular - regular // 2


@inline_kernel
def clear_exchange(state: State) -> None:
    clear(state.batch)
    clear(state.duel)
    clear(state.pause)


@kernel
def start_half(state: State, period: int) -> None:
    """A first half is dealt afresh and is the starter's; a second is the other's (C21, C24)."""
    state.period = period
    if is_first_half(state):
        deal(state)
    state.drawable = half_size(state, period)
    state.active = state.starter if is_first_half(state) else state.starter ^ 1
    for side in range(2):
        clear(state.teams[side].lines)
        clear(state.teams[side].lasting)
    announce(state, News.PERIOD, 0, period, 0)
    ask(state, state.active, Phase.FORMATION)


@kernel
def reset(state: State) -> None:
    first = first_seat(state)
    state.starter, state.conceded, state.choice = first & 1, NOBODY, Choice.NONE
    state.played = state.last_turn = False
    state.save_spot = 0
    clear_exchange(state)
    clear(state.teams)
    for side in range(2):
        state.teams[side].lead = first & 2 | side
        for card in range(len(FULL_BENCH)):
            state.teams[side].bench[card] = FULL_BENCH[card]
    start_half(state, Period.FIRST_HALF)
