"""How cards are numbered, whatever the deck, and the multiset that hands are made of.

Player `k` of team `t` is card `5t + k`. The special cards follow, by symbol and then by colour;
copies of a special card share one number, so no rule can tell them apart.
"""

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled import bits, simd
from touchline.envs.core.compiled.jit import Array, Code, Record, inline_kernel


class Symbol(Code):
    REFEREE = 0
    GOOOAL = 1
    GOALKEEPER = 2
    AGENT = 3
    CUP = 4


MAX_CARDS = 128
MAX_TEAMS = 16
MAX_COLOURS = 6
MAX_COPIES = 6
MAX_NUMBER = 99
NUMBER_BITS = MAX_NUMBER.bit_length()
TEAM_SIZE = 5
FULL_TEAM = (1 << TEAM_SIZE) - 1

PLAYER_CARDS = MAX_TEAMS * TEAM_SIZE
SPECIAL_KINDS = len(Symbol) * MAX_COLOURS
KINDS = PLAYER_CARDS + SPECIAL_KINDS
WORDS = 2
_LAST_16 = SPECIAL_KINDS - 16
NO_CARD = -1
NO_NUMBER = -1

PLAIN_BACK = MAX_TEAMS
"""The backs before this one are teams or colours, as the option `backs` has it."""
BACKS = PLAIN_BACK + 1

CARDS = np.dtype([("kinds", "i8", (WORDS,)), ("copies", "i1", (SPECIAL_KINDS,))], align=True)
"""Some cards: a bit for each kind among them, and a count of each special card."""


def team_cards(team: int) -> range:
    return range(team * TEAM_SIZE, (team + 1) * TEAM_SIZE)


def symbol_cards(symbol: int) -> range:
    return range(PLAYER_CARDS + symbol * MAX_COLOURS, PLAYER_CARDS + (symbol + 1) * MAX_COLOURS)


def _with_symbols(*symbols: Symbol) -> NDArray[np.int64]:
    return bits.words_of([card for symbol in symbols for card in symbol_cards(symbol)], WORDS)


PLAYERS = bits.words_of(range(PLAYER_CARDS), WORDS)
CUPS = _with_symbols(Symbol.CUP)
GOOOAL_ANSWERS = _with_symbols(Symbol.GOOOAL, Symbol.GOALKEEPER, Symbol.CUP)
FAMILY = np.array(
    [
        bits.words_of(family, WORDS)
        for family in [*map(team_cards, range(MAX_TEAMS)), *map(symbol_cards, Symbol)]
        for _ in family
    ]
)
"""For each card, the cards of its team or with its symbol."""


@inline_kernel
def is_special(card: int) -> bool:
    return card >= PLAYER_CARDS


@inline_kernel
def symbol_of(card: int) -> int:
    """A special card's `Symbol`; negative for any other card."""
    return (card - PLAYER_CARDS) // MAX_COLOURS


@inline_kernel
def add_card(cards: Record, card: int) -> None:
    bits.add(cards.kinds, card)
    if is_special(card):
        cards.copies[card - PLAYER_CARDS] += 1


@inline_kernel
def remove_card(cards: Record, card: int) -> None:
    if is_special(card):
        cards.copies[card - PLAYER_CARDS] -= 1
        if cards.copies[card - PLAYER_CARDS] > 0:
            return
    bits.remove(cards.kinds, card)


@inline_kernel
def count_of(cards: Record, card: int) -> int:
    if is_special(card):
        return int(cards.copies[card - PLAYER_CARDS])
    return int(bits.has(cards.kinds, card))


@inline_kernel
def players_of(cards: Record, team: int) -> int:
    """The players of a team that are among the cards, a bit each."""
    first = team * TEAM_SIZE
    middle = bits.shift_down(cards.kinds[0], 32) | cards.kinds[1] << 32  # for a team in both words
    return int((cards.kinds[0] if first < 32 else middle) >> first - 32 * (first >= 32) & FULL_TEAM)


@inline_kernel
def kinds_among(copies: Array) -> int:
    """The special cards of which there are any `copies`, a bit each."""
    return int((simd.load(copies, 0, 16) > 0) | (simd.load(copies, _LAST_16, 16) > 0) << _LAST_16)


@inline_kernel
def count_without(left: Array, copies: Array, taken: Array) -> None:
    """Of each special card, what is `left` of the `copies`. These two may be one array."""
    low = simd.load(copies, 0, 16) - simd.load(taken, 0, 16)
    high = simd.load(copies, _LAST_16, 16) - simd.load(taken, _LAST_16, 16)
    simd.store(left, 0, max(low, 0))
    simd.store(left, _LAST_16, max(high, 0))


def listed(cards: Record) -> list[int]:
    """For Python: the cards in order, a special card once for each copy."""
    players = bits.members(cards["kinds"] & PLAYERS)
    specials = np.repeat(np.arange(PLAYER_CARDS, KINDS), cards["copies"])
    return [*players, *specials.tolist()]


def store(cards: Record, chosen: list[int]) -> None:
    """For Python: make `cards` hold just the `chosen`."""
    cards["kinds"] = bits.words_of(chosen, WORDS)
    cards["copies"] = np.bincount(np.array(chosen, dtype=int), minlength=KINDS)[PLAYER_CARDS:]
