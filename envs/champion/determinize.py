"""Dealing again what a seat cannot see.

Each unseen card has one back, and the backs in the hands and on the piles are public. So for each
back, the cards known to be in some hand go to hands that they can have reached, and random others
fill the places left.
"""

import numpy as np

from touchline.envs.champion import cards
from touchline.envs.champion.actions import PILES
from touchline.envs.champion.cards import (
    BACKS,
    CARDS,
    KINDS,
    PLAIN_BACK,
    PLAYER_CARDS,
    PLAYERS,
    SPECIAL_KINDS,
    WORDS,
)
from touchline.envs.champion.rules import piles, trail
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.rules.retrace import GUESS, retrace_lost
from touchline.envs.champion.state import NO_OFFER, STACK, memory_of
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.record import MAX_SEATS, SPECTATOR

REDEAL = np.dtype(
    [
        ("unseen", CARDS),
        ("for_hands", STACK),
        ("for_piles", STACK),
        ("gaps", "i1", (MAX_SEATS, BACKS)),  # the places to fill in each hand, by back
        ("wanted", "i1", (BACKS,)),  # how many of those have no card in `for_hands` yet
        ("specials", "i1", (SPECIAL_KINDS,)),  # the copies known to be in a hand, and not yet dealt
    ],
    align=True,
)
_GUESSES = np.dtype([("by_back", GUESS, (BACKS,))], align=True)
_COUNTS = np.dtype([("copies", "i1", (KINDS,))])


@kernel
def determinize(state: State, seat: int) -> None:
    redeal = scratch(REDEAL)
    clear(redeal)
    copy(redeal.specials, memory_of(state, seat).specials)
    guesses, retraced = scratch(_GUESSES).by_back, 0
    if state.seats > 2:
        trail.keep_only_what_was_seen(state, seat)
        retraced = retrace_lost(state, seat, guesses)
    _take_back_piles(state, redeal.unseen)
    for other in range(state.seats):
        if other != seat:
            _take_back_hand(state, other, memory_of(state, seat), redeal)
    if retraced:
        _deal_lost(state, retraced, guesses, redeal)
    _set_aside_held(state, memory_of(state, seat), redeal)
    _share_out(state, redeal)
    _fill_hands(state, redeal)
    _fill_piles(state, redeal.for_piles)
    for other in range(state.seats):
        if other != seat:
            _know_only_what_is_public(state, other)
    if seat != state.seat:
        state.offer = NO_OFFER  # nobody sees an offer before its card is handed over


@kernel
def _deal_lost(state: State, retraced: int, guesses: Array, redeal: Record) -> None:
    """The cards that the guesses name, and then the old ones, where there is room for them."""
    backs = retraced
    while backs:
        back, backs = bits.lowest(backs), bits.without_lowest(backs)
        for holder in range(state.seats):
            for rank in range(bits.count(guesses[back].named[holder])):
                _deal_to(state, holder, bits.nth(guesses[back].named[holder], rank), redeal)
    for word in range(WORDS):
        old = memory_of(state, SPECTATOR).in_hands[word] & redeal.unseen.kinds[word] & PLAYERS[word]
        while old:
            card, old = 64 * word + bits.lowest(old), bits.without_lowest(old)
            back = deck_of(state).faces[card].back
            if retraced >> back & 1:
                _deal_old(state, card, guesses[back], redeal)
    if retraced >> PLAIN_BACK & 1:
        for kind in range(SPECIAL_KINDS):
            for _ in range(redeal.specials[kind]):
                card = PLAYER_CARDS + kind
                redeal.specials[kind] -= _deal_old(state, card, guesses[PLAIN_BACK], redeal)


@kernel
def _deal_old(state: State, card: int, guess: Record, redeal: Record) -> bool:
    """Returns whether there was room, which only an edited position can lack."""
    room = 0
    for holder in range(state.seats):
        room += guess.room[holder]
    rank = rng.below(state, room)
    for holder in range(state.seats):
        rank -= guess.room[holder]
        if rank < 0:
            guess.room[holder] -= 1
            _deal_to(state, holder, card, redeal)
            return True
    return False


@kernel
def _deal_to(state: State, holder: int, card: int, redeal: Record) -> None:
    back = deck_of(state).faces[card].back
    cards.remove_card(redeal.unseen, card)
    piles.add_to_hand(state, holder, card)
    redeal.gaps[holder, back] -= 1
    redeal.wanted[back] -= 1


@kernel
def _take_back_piles(state: State, unseen: Record) -> None:
    """`add_card` for each, without its branch, which the processor could not foresee."""
    counts, low, high = scratch(_COUNTS), 0, 0
    clear(counts)
    for pile in range(PILES):
        for depth in range(state.pile_sizes[pile]):
            card = state.piles[pile, depth]
            counts.copies[card] += 1
            low, high = low | int(card < 64) << (card & 63), high | int(card >= 64) << (card & 63)
    unseen.kinds[0], unseen.kinds[1] = low, high
    copy(unseen.copies, counts.copies[PLAYER_CARDS:])


@kernel
def _take_back_hand(state: State, other: int, memory: Record, redeal: Record) -> None:
    hand = state.managers[other].hand
    for word in range(WORDS):
        kinds = hand.kinds[word] & ~memory.located[word]
        while kinds:
            card, kinds = 64 * word + bits.lowest(kinds), bits.without_lowest(kinds)
            for _ in range(cards.count_of(hand, card)):
                piles.remove_from_hand(state, other, card)
                cards.add_card(redeal.unseen, card)
                redeal.gaps[other, deck_of(state).faces[card].back] += 1
                redeal.wanted[deck_of(state).faces[card].back] += 1


@inline_kernel
def _set_aside(state: State, redeal: Record, card: int) -> None:
    cards.remove_card(redeal.unseen, card)
    piles.push(redeal.for_hands, card)
    redeal.wanted[deck_of(state).faces[card].back] -= 1


@kernel
def _set_aside_held(state: State, memory: Record, redeal: Record) -> None:
    """The unseen cards that are known to be in some hand."""
    for word in range(WORDS):
        players = memory.in_hands[word] & redeal.unseen.kinds[word] & PLAYERS[word]
        while players:
            _set_aside(state, redeal, 64 * word + bits.lowest(players))
            players = bits.without_lowest(players)
    for kind in range(SPECIAL_KINDS):
        for _ in range(redeal.specials[kind]):
            _set_aside(state, redeal, PLAYER_CARDS + kind)


@kernel
def _share_out(state: State, redeal: Record) -> None:
    """Each card is written to both stacks, and only one of them grows: that needs no branch."""
    stack, in_hands, in_piles = scratch(STACK), int(redeal.for_hands.height), 0
    piles.shuffle_into(state, stack, redeal.unseen)
    for depth in range(stack.height - 1, -1, -1):
        card = stack.cards[depth]
        back = deck_of(state).faces[card].back
        wanted = int(redeal.wanted[back] > 0)
        redeal.wanted[back] -= wanted
        redeal.for_hands.cards[in_hands] = redeal.for_piles.cards[in_piles] = card
        in_hands, in_piles = in_hands + wanted, in_piles + 1 - wanted
    redeal.for_hands.height, redeal.for_piles.height = in_hands, in_piles


@kernel
def _fill_hands(state: State, redeal: Record) -> None:
    rng.shuffle(state, redeal.for_hands.cards, redeal.for_hands.height)
    while redeal.for_hands.height > 0:
        card = piles.pop(redeal.for_hands)
        back = deck_of(state).faces[card].back
        for seat in range(state.seats):
            if redeal.gaps[seat, back] > 0:
                redeal.gaps[seat, back] -= 1
                piles.add_to_hand(state, seat, card)
                break


@kernel
def _fill_piles(state: State, stack: Record) -> None:
    for pile in range(PILES):
        if state.pile_sizes[pile] > 0:
            top = _pull_with_back(state, stack, state.pile_backs[pile])
            state.piles[pile, state.pile_sizes[pile] - 1] = top
    rng.shuffle(state, stack.cards, stack.height)
    left = int(stack.height)
    for pile in range(PILES):
        for depth in range(state.pile_sizes[pile] - 1):
            left -= 1
            state.piles[pile, depth] = stack.cards[left]
        clear(state.piles[pile][state.pile_sizes[pile] :])  # the cards that were really drawn


@kernel
def _pull_with_back(state: State, stack: Record, back: int) -> int:
    """Take out the first card with that back; the cards of one back are in random order."""
    depth = 0
    while deck_of(state).faces[stack.cards[depth]].back != back:
        depth += 1
    card = int(stack.cards[depth])
    for above in range(depth, stack.height - 1):
        stack.cards[above] = stack.cards[above + 1]
    stack.height -= 1
    return card


@kernel
def _know_only_what_is_public(state: State, seat: int) -> None:
    memory, hand = memory_of(state, seat), state.managers[seat].hand
    copy(memory, memory_of(state, SPECTATOR))
    for kind in range(SPECIAL_KINDS):
        memory.specials[kind] = max(memory.specials[kind] - hand.copies[kind], 0)
