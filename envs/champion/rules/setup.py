"""The match and its rounds: dealing, the opening card and round wins."""

from touchline.envs.champion.cards import (
    CARDS,
    FULL_TEAM,
    NO_CARD,
    TEAM_SIZE,
    Symbol,
    remove_card,
    symbol_of,
)
from touchline.envs.champion.rules import piles
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.rules.matching import set_top
from touchline.envs.champion.state import (
    GOOOAL_DRAWS,
    HAND_SIZE,
    NO_OFFER,
    STACK,
    Ending,
    News,
    Phase,
)
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.record import announce, finish, first_seat, score, seat_after


@inline_kernel
def opponent(state: State, seat: int, turns: int) -> int:
    """The seat `turns` after `seat` in the direction of play."""
    return seat_after(state, seat, state.seats - turns if state.rightward else turns)


@inline_kernel
def start_turn(state: State, seat: int) -> None:
    state.seat, state.turn, state.phase = seat, seat, Phase.TURN


@inline_kernel
def full_teams(state: State) -> int:
    """How many seats have placed all five players; that lasts only until the next deal."""
    total = 0
    for seat in range(state.seats):
        total += state.managers[seat].placed == FULL_TEAM
    return total


@inline_kernel
def _drop_effects(state: State) -> None:
    state.debt, state.skips, state.gifts, state.passes, state.offer = 0, 0, 0, 0, NO_OFFER


@kernel
def reset(state: State) -> None:
    for seat in range(state.seats):
        state.managers[seat].placed, state.managers[seat].wins = 0, 0
    deal(state, first_seat(state))


@kernel
def _gather_deck(state: State, cards: Record) -> None:
    """Placed players stay out (H13), unless a team was completed (H15)."""
    copy(cards, deck_of(state).cards)
    all_return = full_teams(state) > 0
    for seat in range(state.seats):
        manager = state.managers[seat]
        if all_return:
            manager.placed = 0
        for player in range(TEAM_SIZE):
            if manager.placed >> player & 1:
                remove_card(cards, manager.team * TEAM_SIZE + player)


@kernel
def deal(state: State, dealer: int) -> None:
    """Six cards each, and the rest in two piles (H3)."""
    cards, stack = scratch(CARDS), scratch(STACK)
    _gather_deck(state, cards)
    piles.shuffle_into(state, stack, cards)
    for seat in range(state.seats):
        piles.empty_hand(state.managers[seat])
        for _ in range(HAND_SIZE):
            piles.add_to_hand(state, seat, piles.pop(stack))
    piles.split_into_piles(state, stack)
    clear(state.discards)
    clear(state.memories)
    if state.seats > 2:
        clear(state.trail)
        state.trailed = 0
    clear(state.matches)
    clear(state.links)
    _drop_effects(state)
    state.top, state.rightward = NO_CARD, 0
    state.dealer, state.seat, state.turn = dealer, dealer, dealer
    state.phase = Phase.DIRECTION if state.seats > 2 else Phase.TURN_UP
    announce(state, News.DEALT, dealer, 0, 0)


@kernel
def choose_direction(state: State, rightward: int) -> None:
    """The dealer's first choice at a table of three or more (H3)."""
    state.rightward, state.phase = rightward, Phase.TURN_UP
    announce(state, News.DIRECTED, state.dealer, rightward, 0)


@kernel
def turn_up(state: State, pile: int) -> None:
    """Start the discards; a Referee or a Goooal strikes the dealer, with no answer (H4)."""
    card = piles.take_top(state, pile)
    set_top(state, card)
    announce(state, News.TURNED_UP, state.dealer, card, pile)
    if symbol_of(card) == Symbol.REFEREE:
        announce(state, News.SKIPPED, state.dealer, 1 << state.dealer, 0)
        start_turn(state, opponent(state, state.dealer, 1))
    elif symbol_of(card) == Symbol.GOOOAL:
        state.debt, state.phase = GOOOAL_DRAWS, Phase.DRAW_DEBT
    else:
        start_turn(state, state.dealer)


@kernel
def _earn_win(state: State, ending: int) -> bool:
    """Count a round win, and return whether it takes the match (H16)."""
    manager = state.managers[state.seat]
    manager.wins += 1
    score(state, 1 << state.seat, 1.0)
    if manager.wins < state.rounds_to_win:
        return False
    _drop_effects(state)
    state.phase = Phase.OVER
    finish(state, 1 << state.seat, ending)
    return True


@kernel
def win_by_empty_hand(state: State) -> None:
    """The last card's effect lapses (H14), and the winner deals (H3)."""
    announce(state, News.EMPTIED_HAND, state.seat, 0, 0)
    if not _earn_win(state, Ending.HAND_EMPTIED):
        deal(state, state.seat)


@kernel
def win_by_team(state: State) -> bool:
    """Only the round's first full team earns a win (H15). Returns whether the match is over."""
    if full_teams(state) > 1:
        return False
    announce(state, News.COLLECTED_TEAM, state.seat, 0, 0)
    return _earn_win(state, Ending.TEAM_COLLECTED)


@kernel
def void_round(state: State) -> None:
    """Nobody wins, and the same dealer deals again (H17)."""
    announce(state, News.VOIDED, state.dealer, 0, 0)
    deal(state, state.dealer)
