"""Dealing again all that one seat cannot see."""

import numpy as np

from touchline.envs.card_battler.actions import SPOTS
from touchline.envs.card_battler.cards import COPIES, DECK_SIZE, KINDS
from touchline.envs.card_battler.observation import knows_save_spot
from touchline.envs.card_battler.rules import trail
from touchline.envs.card_battler.rules.piles import add_card
from touchline.envs.card_battler.rules.trail import GUESS
from touchline.envs.core.compiled import rng, simd
from touchline.envs.core.compiled.jit import Array, State, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch

POOL = np.dtype([("cards", "i1", (DECK_SIZE + 8,)), ("unseen", "i1", (KINDS,))])


@kernel
def _count_unseen(state: State, seat: int, hidden_in_pile: int, unseen: Array) -> None:
    for card in range(KINDS):
        unseen[card] = COPIES[card] - state.spent[card] - state.hands[seat].cards[card]
    for place in range(hidden_in_pile, state.pile_size):
        unseen[state.pile[place]] -= 1


@kernel
def _keep_known(state: State, seat: int, holder: int, known: Array) -> None:
    """Leave only the `known` cards in a hand. What third seats knew of it is dropped."""
    clear(state.hands[holder])
    for card in range(KINDS):
        for _ in range(known[card]):
            add_card(state.hands[holder], card)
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
    for card in range(KINDS):
        copies = int(unseen[card])
        for holder in range(state.seats):
            copies -= guess.cards[holder, card]
        simd.repeat(pool, left, card)  # no card has more copies
        left += copies
    rng.quick_shuffle(state, pool, left)
    for holder in range(state.seats):
        if holder != seat:
            held = state.hands[holder].held
            _keep_known(state, seat, holder, guess.cards[holder])
            while state.hands[holder].held < held:
                left -= 1
                add_card(state.hands[holder], pool[left])
    copy(state.pile[:hidden_in_pile], pool)
    clear(state.pile[state.pile_size :])  # the cards that were really drawn still lie there
    if state.save_spot and not knows_save_spot(state, seat):
        state.save_spot = 1 << rng.below(state, SPOTS)
