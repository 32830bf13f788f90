"""Which cards go on which, and what a hand can do. A set of cards is read a word at a time."""

from collections.abc import Callable

import numpy as np

from touchline.envs.champion import cards
from touchline.envs.champion.cards import KINDS, WORDS
from touchline.envs.champion.rules.default_deck import DEFAULT_DECK
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel


@inline_kernel
def with_number(deck: Record, number: int, word: int) -> int:
    """The player cards that agree with `number` in every bit; none agrees with `NO_NUMBER`."""
    alike = cards.PLAYERS[word]
    for bit in range(cards.NUMBER_BITS):
        alike &= deck.by_number_bit[bit, word] ^ ((number >> bit & 1) - 1)
    return int(alike)


@inline_kernel
def links_to(deck: Record, card: int, word: int) -> int:
    """What may follow `card` in the same turn: its number, team or symbol (H6)."""
    return int(cards.FAMILY[card, word] | with_number(deck, deck.faces[card].number, word))


@inline_kernel
def matches_to(deck: Record, card: int, word: int) -> int:
    """What may start a turn on `card`: a link, its colour (H5) or a Cup (H12)."""
    same_colour = deck.by_colour[deck.faces[card].colour, word]
    return int(links_to(deck, card, word) | same_colour | cards.CUPS[word])


def _under_default_deck(rule: Callable[[Record, int, int], int]) -> Array:
    deck = DEFAULT_DECK.view(np.recarray)[0]
    return np.array([[rule(deck, card, word) for word in range(WORDS)] for card in range(KINDS)])


_LINKS, _MATCHES = _under_default_deck(links_to), _under_default_deck(matches_to)


@inline_kernel
def set_top(state: State, card: int) -> None:
    state.top = card
    for word in range(WORDS):
        if state.default_deck:
            state.links[word], state.matches[word] = _LINKS[card, word], _MATCHES[card, word]
        else:
            state.links[word] = links_to(state.deck, card, word)
            state.matches[word] = matches_to(state.deck, card, word)


@inline_kernel
def holds_any(manager: Record, wanted: Array) -> bool:
    held = 0
    for word in range(WORDS):
        held |= manager.hand.kinds[word] & wanted[word]
    return held != 0


@inline_kernel
def placeable(manager: Record) -> int:
    """The players of its own team that a seat holds, a bit each (H13)."""
    return cards.players_of(manager.hand, manager.team)


@inline_kernel
def can_play(state: State, manager: Record) -> bool:
    """Whether a seat has a match, or a player to place, which counts as playing (H13)."""
    return holds_any(manager, state.matches) | (placeable(manager) != 0)


@inline_kernel
def can_give(state: State, manager: Record) -> bool:
    """Whether an Agent is still unused and there is a player card to give (H11)."""
    return state.gifts > 0 and holds_any(manager, cards.PLAYERS)
