"""What a seat knows, as numbers. Text and pictures are made from this alone."""

import numpy as np

from last_card.state import ACTIONS, CARD_NAMES, CARDS, NUMBERS, SUITS
from touchline.authoring import (
    SPECTATOR,
    Array,
    Entity,
    Layout,
    Section,
    State,
    View,
    as_record,
    bits,
    kernel,
    seat_after,
)

LAYOUT = Layout(
    np.int8,
    shared=[
        Section("hand", CARDS, "The cards in your hand."),
        Section("top", CARDS, "The top card."),
        Section("played", CARDS, "All cards that lie face up."),
        Section("deck", (), "How many cards are left to draw.", high=CARDS),
    ],
    per_seat=[Section("held", (), "The size of its hand.", high=CARDS)],
)
_VIEW = LAYOUT.record
ACTION_NEEDS = {"play": "hand"}  # the tests check that only a card in the hand can be played


def card_entity(at: View, card: int) -> Entity:
    return Entity(
        CARD_NAMES[card],
        attributes={"suit": SUITS[card // NUMBERS], "number": card % NUMBERS + 1},
        columns={section: at[section][card] for section in ("hand", "top", "played")},
        actions={"play": ACTIONS.play + card},
    )


@kernel
def observe(state: State, seat: int, row: Array) -> None:
    view = as_record(row, _VIEW)
    bits.spread(view.hand, 0 if seat == SPECTATOR else state.hands[seat])
    bits.spread(view.top, 1 << state.top)
    bits.spread(view.played, state.played)
    view.deck = bits.popcount(state.deck)
    for place in range(state.seats):
        other = seat_after(state, max(seat, 0), place)
        view.seats[place].held = bits.popcount(state.hands[other])
