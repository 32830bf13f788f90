"""The trail: how cards left the hands since somebody first knew one in another's.

At four seats, two do not see the card that a Nutmeg takes. `state.known` then drops what they knew
of the victim's hand, though each such card is still with the victim or the taker. `retrace` finds
where they may be. Two seats see every take, and so keep no trail.
"""

import numpy as np

from touchline.envs.card_battler.cards import KINDS
from touchline.envs.card_battler.state import MAX_STEPS, SEATS, Deed
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy

UNSEEN = KINDS
"""A step's card, in a copy that was dealt again for a seat that did not see it."""
MAX_GUESSES = 1000
GUESS = np.dtype([("cards", "i1", (SEATS, KINDS)), ("total", "i1", (SEATS,))])
"""The fewest cards of each kind in each hand, as `state.known` counts them."""


@inline_kernel
def packed(deed: int, holder: int, other: int, card: int, held: int) -> int:
    """`held` is the size of the holder's hand before a card leaves it."""
    return deed | holder << 2 | other << 4 | card << 6 | held << 10


@inline_kernel
def unpacked(step: int) -> tuple[int, int, int, int, int]:
    return step & 3, step >> 2 & 3, step >> 4 & 3, step >> 6 & 15, step >> 10


@kernel
def note(state: State, deed: int, holder: int, other: int, card: int) -> None:
    """Call before the card leaves the hand. Only a written position can fill the trail."""
    if state.trail_length == MAX_STEPS:
        erase(state)
    elif state.trail_length > 0 or deed != Deed.SPENT:
        held = 0 if deed == Deed.SEEN else state.hands[holder].held
        state.trail[state.trail_length] = packed(deed, holder, other, card, held)
        state.trail_length += 1


@inline_kernel
def erase(state: State) -> None:
    if state.trail_length:
        clear(state.trail)
        state.trail_length = 0


@kernel
def _keep_only_what_was_seen(state: State, seat: int) -> bool:
    """Returns whether `seat` missed a take after it had come to know a card."""
    kept, knew, missed = 0, False, False
    for index in range(state.trail_length):
        deed, holder, other, card, held = unpacked(state.trail[index])
        if deed == Deed.SPENT:
            state.trail[kept] = state.trail[index]
            kept += kept > 0
            continue
        seen = (seat == holder) | (seat == other)
        if (deed == Deed.TAKEN) | seen:
            state.trail[kept] = packed(deed, holder, other, card if seen else UNSEEN, held)
            kept += 1
        missed |= knew & (deed == Deed.TAKEN) & ((card == UNSEEN) | (not seen))
        knew |= seen
    clear(state.trail[kept : state.trail_length])
    state.trail_length = kept
    return missed


@kernel
def retrace(state: State, seat: int, unseen: Array, guess: Record) -> None:
    """Guess the takes that `seat` did not see, until that agrees with all that it saw.

    The trail is left with only that. `unseen` counts the cards in the other hands and those that
    are hidden in the pile.
    """
    missed = state.trail_length > 0 and _keep_only_what_was_seen(state, seat)
    for _ in range(MAX_GUESSES if missed else 0):
        if _replay(state, seat, guess) and _fits(state, seat, unseen, guess):
            return
    copy(guess.cards, state.known[seat])


@kernel
def _replay(state: State, seat: int, guess: Record) -> bool:
    clear(guess)
    for index in range(state.trail_length):
        deed, holder, other, card, held = unpacked(state.trail[index])
        if deed == Deed.SEEN:
            if other == seat:
                _add(guess, holder, card)
            continue
        if card == UNSEEN and guess.total[holder] > 0:
            card = _any_card(state, guess, holder, held)
        if card != UNSEEN and guess.cards[holder, card] > 0:
            guess.cards[holder, card] -= 1
            guess.total[holder] -= 1
        if guess.total[holder] >= held:
            return False
        if deed == Deed.TAKEN and card != UNSEEN:
            _add(guess, other, card)
    return True


@inline_kernel
def _add(guess: Record, holder: int, card: int) -> None:
    guess.cards[holder, card] += 1
    guess.total[holder] += 1


@kernel
def _any_card(state: State, guess: Record, holder: int, held: int) -> int:
    """A random card of the hand: one of the known ones, or `UNSEEN`."""
    rank, card = rng.below(state, held), 0
    while card < KINDS and rank >= guess.cards[holder, card]:
        rank -= guess.cards[holder, card]
        card += 1
    return card


@kernel
def _fits(state: State, seat: int, unseen: Array, guess: Record) -> bool:
    clear(guess.cards[seat])
    clear(guess.total)
    fits = True
    for card in range(KINDS):
        copies = 0
        for holder in range(SEATS):
            known = max(guess.cards[holder, card], state.known[seat, holder, card])
            guess.cards[holder, card] = known
            guess.total[holder] += known
            copies += known
        fits &= copies <= unseen[card]
    for holder in range(SEATS):
        fits &= guess.total[holder] <= state.hands[holder].held
    return fits
