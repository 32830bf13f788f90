"""The record of one game, and its codes. What every decision touches comes first."""

import numpy as np

from touchline.envs.booked import cards
from touchline.envs.booked.actions import ACTIONS
from touchline.envs.core.compiled.jit import Code
from touchline.envs.core.compiled.record import MAX_SEATS, game_record

ACTIONS_A_TURN = 3
MOST_TURNS_WITHOUT_DRAW = 2
"""Under `no_feuds`, the turns in a row that may leave the deck alone (B17)."""
MAX_STACK = cards.MAX_INSTANTS + 1


class Phase(Code):
    """What goes on whenever the stack is empty."""

    TURN = 0
    HAND_LIMIT = 1
    WINDOW = 2
    CALL = 3


class Ending(Code):
    GOAL = 0
    PENALTIES = 1


class News(Code):
    BURIED = 1
    TURNED = 2
    DREW_BLIND = 3
    DREW_BURIED = 4
    DREW_DISCARD = 5
    PLAYED = 6
    DISCARDED = 7
    AIMED = 8
    TACKLES = 9
    ANSWERED = 10
    CANCELLED = 11
    MISSED = 12
    BOOKED = 13
    SENT_OFF = 14
    TACKLED = 15
    TRANSFERRED = 16
    CALLED = 17
    CALL_FAILED = 18
    GOAL = 19
    RESHUFFLED = 20
    PENALTIES = 21
    MUST_DRAW = 22


_PLAYERS = ("i8", (cards.WORDS,))
_SPECIALS = ("i1", (cards.SPECIAL_KINDS,))

MANAGER = np.dtype(
    [
        ("hand", *_PLAYERS),
        ("pitch", *_PLAYERS),
        ("known", *_PLAYERS),  # the part of the hand that all saw it take
        ("squads", "u1", (cards.MAX_NATIONS,)),  # places of a seven filled, by nation
        ("rating", "i2"),
        ("progress", "i1"),  # its best squad
        ("nations_held", "u1"),  # a bit a nation
        ("held", "i1"),
        ("specials", *_SPECIALS),
        ("known_specials", *_SPECIALS),
        # `knowledge` explains the last four.
        ("pool_specials_drawn", *_SPECIALS),
        ("unknown", "i1"),
        ("most_old", "i1"),
        ("most_new", "i1"),
    ],
    align=True,
)

PENDING = np.dtype([("move", "i1"), ("seat", "i1"), ("target", "i1"), ("victim", "i1")])
"""A move on the stack. Play On and Overturned have no target and no victim."""

PLAYER_SET = np.dtype([("players", *_PLAYERS)])
"""Scratch space for a bit set of players."""

FACE = np.dtype([("nation", "i1"), ("role", "i1"), ("rating", "i1")])

BOX = np.dtype(
    [
        ("nations", "i8", (cards.MAX_NATIONS, cards.WORDS)),
        ("roles", "i8", (cards.ROLES, cards.WORDS)),
        ("faces", FACE, (cards.MAX_PLAYERS,)),
        ("players", "i1"),
        ("specials", *_SPECIALS),
    ],
    align=True,
)
"""The deck list, which no game changes."""

RECORD = game_record(
    ACTIONS.total,
    [
        ("turn", "i1"),
        ("phase", "i1"),
        ("actions_left", "i1"),
        ("depth", "i1"),  # of the stack
        # A move that the seat to act has begun, and a Tackle's target. Nobody else sees them.
        ("begun", "i1"),
        ("begun_target", "i1"),
        ("second_deck", "?"),
        ("no_feuds", "?"),
        ("turns_without_draw", "i1"),  # the present one included; counted only under `no_feuds`
        ("buried_size", "i1"),
        ("discarded_specials_size", "i1"),
        ("deck_size", "i2"),  # without the buried cards
        ("discards_size", "i2"),
        ("spent", *_SPECIALS),
        ("pool_specials", *_SPECIALS),
        ("default_box", "?"),  # whether `box` is the same as `DEFAULT_BOX`
        ("pool", *_PLAYERS),
        ("booked", *_PLAYERS),
        ("nations_fielded", "i8"),  # a byte a seat, in it a bit a nation
        # These three are kept as the observation shows them. Piles run from the bottom up.
        ("discard_heights", "u1", (cards.MAX_PLAYERS,)),
        ("discarded_specials", "u1", (cards.MAX_SPECIALS,)),  # 1 + the kind
        ("buried", "u1", (cards.MAX_SPECIALS,)),  # 1 + the kind
        ("managers", MANAGER, (MAX_SEATS,)),
        ("box", BOX),
        ("discards", "i1", (cards.MAX_CARDS,)),
        ("deck", "i1", (cards.MAX_CARDS,)),
        ("stack", PENDING, (MAX_STACK,)),
    ],
)
