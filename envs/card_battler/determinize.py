"""Dealing again all that one seat cannot see."""

import numpy as np

from touchline.envs.card_battler.actions import SPOTS
from touchline.envs.card_battler.cards import COPIES, DECK_SIZE, KINDS
from touchline.envs.card_battler.observation import knows_save_spot
from touchline.envs.card_battler.rules import trail
from touchline.envs.card_battler.rules.piles import add_card
from touchline.envs.card_battler.rules.trail import GUESS
from touchline.envs.card_battler.state import SEATS
from touchline.envs.core.compiled import bits, rng, simd
from touchline.envs.core.compiled.jit import Array, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch

POOL = np.dtype(
    [("cards", "i1", (DECK_SIZE + 8,)), ("unseen", "i1", (KINDS,)), ("held", "i1", (SEATS,))]
)
_LAST_8 = KINDS - 8


@kernel
def _count_unseen(state: State, seat: int, hidden_in_pile: int, unseen: Array) -> None:
    for card in range(KINDS):
        unseen[card] = COPIES[card] - state.spent[card] - state.hands[seat].cards[card]
    for place in range(hidden_in_pile, state.pile_size):
        unseen[state.pile[place]] -= 1


@inline_kernel
def _keep_known(state: State, seat: int, holder: int, known: Array, unseen: Array) -> None:
    """Leave only the `known` cards in a hand. What third seats knew of it is dropped."""
    clear(state.hands[holder])
    kinds = (simd.load(known, 0, 8) > 0) | (simd.load(known, _LAST_8, 8) > 0) << _LAST_8
    while kinds:
        card, kinds = bits.lowest(kinds), bits.without_lowest(kinds)
        state.hands[holder].cards[card] = known[card]
        state.hands[holder].held += known[card]
        state.hands[holder].kinds |= 1 << card
        unseen[card] -= known[card]
    for viewer in range(state.seats):
        if viewer != seat:
            clear(state.known[viewer, holder])


@kernel
def determinize(state: State, seat: int) -> None:
    hidden_in_pile = state.pile_size - (state.peeked if seat == state.peeker else 0)
    space, guess, left = scratch(POOL), scratch(GUESS), 0
    pool, unseen = space.cards, space.unseen
    _count_unseen(state, seat, hidden_in_pile, unseen)
    trail.retrace(state, seat, unseen, guess)
    for holder in range(state.seats):
        space.held[holder] = state.hands[holder].held
        if holder != seat:
            _keep_known(state, seat, holder, guess.cards[holder], unseen)
    for card in range(KINDS):
        simd.repeat(pool, left, card)  # no card has more copies
        left += unseen[card]
    rng.quick_shuffle(state, pool, left)
    for holder in range(state.seats):
        for _ in range(space.held[holder] - state.hands[holder].held):
            left -= 1
            add_card(state.hands[holder], pool[left])
    copy(state.pile[:hidden_in_pile], pool)
    clear(state.pile[state.pile_size :])  # the cards that were really drawn still lie there
    if state.save_spot and not knows_save_spot(state, seat):
        state.save_spot = 1 << rng.below(state, SPOTS)
