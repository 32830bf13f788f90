"""The record that holds one match, and the codes in it."""

import numpy as np

from touchline.envs.champion.actions import ACTIONS, PILES
from touchline.envs.champion.cards import (
    BACKS,
    CARDS,
    KINDS,
    MAX_CARDS,
    MAX_COLOURS,
    MAX_COPIES,
    NUMBER_BITS,
    SPECIAL_KINDS,
    WORDS,
)
from touchline.envs.core.compiled.jit import Code, Record, State, inline_kernel
from touchline.envs.core.compiled.record import MAX_SEATS, SPECTATOR, game_record

HAND_SIZE = 6
GOOOAL_DRAWS = 3
MAX_DEBT = GOOOAL_DRAWS * MAX_COLOURS * MAX_COPIES
MAX_PILE = MAX_CARDS // PILES
MAX_ROUNDS_TO_WIN = 20
NO_OFFER = -1
MAX_STEPS = 43
NOBODY = MAX_SEATS
"""As a step's giver the piles, and as its taker the table."""


class Phase(Code):
    TURN = 0  # play, place or draw
    DRAWN = 1  # play, place or pass
    MUST_PLAY = 2  # after drawing for a Goooal
    COMBINE = 3  # a card is laid, and more may follow
    PLACE = 4  # a player is placed, and more may follow
    GIVE = 5  # a card is given, and more may follow
    ANSWER_REFEREE = 6
    ANSWER_GOOOAL = 7
    DRAW_DEBT = 8
    DRAW_ONE = 9  # after a reshuffle, which commits to the draw
    DIRECTION = 10
    TURN_UP = 11
    OVER = 12


class Ending(Code):
    """How the deciding round win was earned."""

    HAND_EMPTIED = 0
    TEAM_COLLECTED = 1


class Sight(Code):
    """Who saw the card of a step in the trail."""

    OPEN = 0
    FACE_DOWN = 1  # the giver and the taker
    GLIMPSE = 2  # the taker alone, and the card stayed; a position's `located` says so
    BY_GIVER = 3  # face down, in a copy that was dealt again for the giver
    BY_TAKER = 4


class News(Code):
    DEALT = 1
    DIRECTED = 2  # a: whether to the right
    TURNED_UP = 3  # a: card, b: pile
    PLAYED = 4  # a: card
    PLACED = 5  # a: card
    DREW = 6  # a: back, b: pile
    PASSED = 7
    SKIPPED = 8  # a: the seats, a bit each
    GAVE_FACE_UP = 9  # a: card, b: recipient
    GAVE_FACE_DOWN = 10  # a: back, b: recipient
    RESHUFFLED = 11
    EMPTIED_HAND = 12
    COLLECTED_TEAM = 13
    VOIDED = 14


class Backs(Code):
    """The option `backs`: what the back of a player card shows."""

    TEAM = 0
    COLOUR = 1
    PLAIN = 2


FACE = np.dtype([("colour", "i1"), ("number", "i1"), ("back", "i1")])
DECK = np.dtype(
    [
        ("by_colour", "i8", (MAX_COLOURS, WORDS)),
        ("by_number_bit", "i8", (NUMBER_BITS, WORDS)),  # the player cards with that bit set
        ("faces", FACE, (KINDS,)),
        ("backs", "i1"),
        ("cards", CARDS),
    ],
    align=True,
)

MANAGER = np.dtype(
    [
        ("hand", CARDS),
        ("backs", "i1", (BACKS,)),
        ("held", "i1"),
        ("team", "i1"),
        ("placed", "i1"),  # a bit for each player of the team
        ("wins", "i1"),
    ],
    align=True,
)

# What one viewer knows of the other hands. A card's bit outlasts its stay in a hand, and is read
# together with the hands; a reshuffle or a deal rewrites it before the card can return to one.
MEMORY = np.dtype(
    [
        ("located", "i8", (WORDS,)),  # player cards whose holder it knows
        ("in_hands", "i8", (WORDS,)),  # player cards that it knows some seat to hold
        ("specials", "i1", (SPECIAL_KINDS,)),  # the fewest copies that other seats hold
    ],
    align=True,
)

STEP = np.dtype([("card", "u1"), ("route", "u1")])
TRAIL = np.dtype(
    [
        ("length", "i1"),
        ("most_old", "i1", (MAX_SEATS, BACKS)),
        ("steps", STEP, (MAX_STEPS + 1,)),
    ],
    align=True,
)
"""`rules/trail.py` explains it."""

RECORD = game_record(
    ACTIONS.total,
    [
        ("phase", "i1"),
        ("turn", "i1"),  # differs from `seat` only while a victim is asked for an answer
        ("dealer", "i1"),
        ("rightward", "i1"),
        ("top", "i1"),
        ("debt", "i1"),  # cards owed for Goooals
        ("skips", "i1"),
        ("gifts", "i1"),
        ("offer", "i1"),
        ("passes", "i1"),  # in a row, with nothing to draw
        ("rounds_to_win", "i1"),
        ("pile_sizes", "i1", (PILES,)),
        ("pile_backs", "i1", (PILES,)),
        ("default_deck", "?"),  # whether `deck` is the same as `DEFAULT_DECK`
        ("trailed", "i4"),  # the backs that have steps in `trail`, a bit each
        ("matches", "i8", (WORDS,)),  # what may start a turn on the top card
        ("links", "i8", (WORDS,)),  # what may follow it in the same turn
        ("discards", CARDS),  # under the top card
        ("piles", "i1", (PILES, MAX_PILE)),  # bottom card first
        ("memories", MEMORY, (MAX_SEATS + 1,)),  # the public one, then each seat's
        ("managers", MANAGER, (MAX_SEATS,)),
        ("deck", DECK),
        ("trail", TRAIL),
    ],
)

STACK = np.dtype([("cards", "i1", (MAX_CARDS + 8,)), ("height", "i8")], align=True)
"""Scratch space for cards that are being shuffled, and for `simd.repeat` to write past them."""


@inline_kernel
def memory_of(state: State, viewer: int) -> Record:
    """What a seat, or the `SPECTATOR`, remembers."""
    return state.memories[viewer - SPECTATOR]
