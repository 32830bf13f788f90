"""Dealing again what a seat cannot see, in one pass that cannot fail.

Each unseen card has one back, and the backs in the hands and on the piles are public. So for each
back, the cards known to be in some hand go to the hands, and random others fill the places left.
"""

import numpy as np

from touchline.envs.champion.actions import PILES
from touchline.envs.champion.cards import (
    BACKS,
    CARDS,
    KINDS,
    PLAYER_CARDS,
    SPECIAL_KINDS,
    add_card,
    count_of,
    is_special,
    remove_card,
)
from touchline.envs.champion.rules import piles
from touchline.envs.champion.state import NO_OFFER, STACK, memory_of
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Record, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.record import MAX_SEATS, SPECTATOR

REDEAL = np.dtype(
    [
        ("unseen", CARDS),
        ("for_hands", STACK),
        ("for_piles", STACK),
        ("gaps", "i1", (MAX_SEATS, BACKS)),  # the places to fill in each hand, by back
        ("wanted", "i1", (BACKS,)),  # how many of those have no card in `for_hands` yet
    ],
    align=True,
)


@kernel
def determinize(game: Record, seat: int) -> None:
    redeal = scratch(REDEAL)
    clear(redeal)
    _take_back_unseen(game, seat, redeal)
    _set_aside_held(game, memory_of(game, seat), redeal)
    _share_out(game, redeal)
    _fill_hands(game, redeal)
    _fill_piles(game, redeal.for_piles)
    for other in range(game.seats):
        if other != seat:
            _know_only_what_is_public(game, other)
    if seat != game.seat:
        game.offer = NO_OFFER  # nobody sees an offer before its card is handed over


@kernel
def _take_back_unseen(game: Record, seat: int, redeal: Record) -> None:
    for pile in range(PILES):
        for depth in range(game.pile_sizes[pile]):
            add_card(redeal.unseen, game.piles[pile, depth])
    for other in range(game.seats):
        for card in range(KINDS):
            if other == seat or bits.has(memory_of(game, seat).located, card):
                continue
            for _ in range(count_of(game.managers[other].hand, card)):
                piles.remove_from_hand(game, other, card)
                add_card(redeal.unseen, card)
                redeal.gaps[other, game.deck.faces[card].back] += 1
                redeal.wanted[game.deck.faces[card].back] += 1


@kernel
def _set_aside_held(game: Record, memory: Record, redeal: Record) -> None:
    """The unseen cards that are known to be in some hand."""
    for card in range(KINDS):
        if is_special(card):
            held = int(memory.specials[card - PLAYER_CARDS])
        else:
            held = int(bits.has(memory.in_hands, card) and bits.has(redeal.unseen.kinds, card))
        for _ in range(held):
            remove_card(redeal.unseen, card)
            piles.push(redeal.for_hands, card)
            redeal.wanted[game.deck.faces[card].back] -= 1


@kernel
def _share_out(game: Record, redeal: Record) -> None:
    stack = scratch(STACK)
    piles.shuffle_into(game, stack, redeal.unseen)
    while stack.height > 0:
        card = piles.pop(stack)
        back = game.deck.faces[card].back
        if redeal.wanted[back] > 0:
            redeal.wanted[back] -= 1
            piles.push(redeal.for_hands, card)
        else:
            piles.push(redeal.for_piles, card)


@kernel
def _fill_hands(game: Record, redeal: Record) -> None:
    rng.shuffle(game, redeal.for_hands.cards, redeal.for_hands.height)
    while redeal.for_hands.height > 0:
        card = piles.pop(redeal.for_hands)
        back = game.deck.faces[card].back
        for seat in range(game.seats):
            if redeal.gaps[seat, back] > 0:
                redeal.gaps[seat, back] -= 1
                piles.add_to_hand(game, seat, card)
                break


@kernel
def _fill_piles(game: Record, stack: Record) -> None:
    for pile in range(PILES):
        if game.pile_sizes[pile] > 0:
            top = _pull_with_back(game, stack, game.pile_backs[pile])
            game.piles[pile, game.pile_sizes[pile] - 1] = top
    rng.shuffle(game, stack.cards, stack.height)
    for pile in range(PILES):
        for depth in range(game.pile_sizes[pile] - 1):
            game.piles[pile, depth] = piles.pop(stack)


@kernel
def _pull_with_back(game: Record, stack: Record, back: int) -> int:
    """Take out the first card with that back; the cards of one back are in random order."""
    depth = 0
    while game.deck.faces[stack.cards[depth]].back != back:
        depth += 1
    card = int(stack.cards[depth])
    for above in range(depth, stack.height - 1):
        stack.cards[above] = stack.cards[above + 1]
    stack.height -= 1
    return card


@kernel
def _know_only_what_is_public(game: Record, seat: int) -> None:
    memory, hand = memory_of(game, seat), game.managers[seat].hand
    copy(memory, memory_of(game, SPECTATOR))
    for kind in range(SPECIAL_KINDS):
        memory.specials[kind] = max(memory.specials[kind] - hand.copies[kind], 0)
