"""The rules, as kernels over the record. All chance comes from the record's own stream."""

from last_card.state import ACTIONS, ALL_CARDS, HAND_SIZE, NUMBERS, SUITS, Ending, News
from touchline.authoring import (
    State,
    announce,
    bits,
    finish,
    first_seat,
    kernel,
    rng,
    score,
    seat_after,
)

_REDS = (1 << NUMBERS) - 1
_ONES = sum(1 << suit * NUMBERS for suit in range(len(SUITS)))


@kernel
def matching(card: int) -> int:
    """The cards of its suit or its number."""
    return _REDS << card // NUMBERS * NUMBERS | _ONES << card % NUMBERS


@kernel
def take_from_deck(state: State) -> int:
    card: int = bits.nth_bit(state.deck, rng.below(state, bits.popcount(state.deck)))
    state.deck &= ~(1 << card)
    return card


@kernel
def deal(state: State, seat: int, size: int) -> None:
    state.hands[seat] = 0
    for _ in range(size):
        state.hands[seat] |= 1 << take_from_deck(state)


@kernel
def reset(state: State) -> None:
    state.deck = ALL_CARDS
    for seat in range(state.seats):
        deal(state, seat, HAND_SIZE)
    state.top = take_from_deck(state)
    state.played = 1 << state.top
    state.seat = first_seat(state)


@kernel
def legal_actions(state: State) -> None:
    bits.add_word(state.legal, ACTIONS.play, state.hands[state.seat] & matching(state.top))
    bits.add(state.legal, ACTIONS.draw)


@kernel
def fewest_cards(state: State) -> int:
    """The seats with the smallest hand, a bit each."""
    seats, fewest = 0, bits.popcount(ALL_CARDS)
    for seat in range(state.seats):
        held = bits.popcount(state.hands[seat])
        if held < fewest:
            seats, fewest = 0, held
        if held == fewest:
            seats |= 1 << seat
    return seats


@kernel
def apply(state: State, action: int) -> None:
    seat = state.seat
    if action == ACTIONS.draw:
        state.hands[seat] |= 1 << take_from_deck(state)
        announce(state, News.DRAWS, seat, 0, 0)  # everybody hears the news, so it names no card
    else:
        state.top = action - ACTIONS.play
        state.hands[seat] &= ~(1 << state.top)
        state.played |= 1 << state.top
        announce(state, News.PLAYS, seat, state.top, 0)
    if state.hands[seat] and state.deck:
        state.seat = seat_after(state, seat, 1)
    else:
        winners = fewest_cards(state)
        score(state, winners, 1.0)
        finish(state, winners, Ending.DECK_EMPTY if state.hands[seat] else Ending.LAST_CARD)


@kernel
def determinize(state: State, seat: int) -> None:
    """Deal the other hands again. Their sizes are public; their cards are never read."""
    state.deck = ALL_CARDS & ~state.played & ~state.hands[seat]
    for other in range(state.seats):
        if other != seat:
            deal(state, other, bits.popcount(state.hands[other]))
