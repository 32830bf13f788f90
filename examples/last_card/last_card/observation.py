"""What a seat knows, as numbers. Text and pictures are made from this alone."""

import numpy as np

from last_card.state import CARDS
from touchline.authoring import (
    SPECTATOR,
    Array,
    Layout,
    Section,
    State,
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
