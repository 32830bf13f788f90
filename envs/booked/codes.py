"""The game's constants, its limits and the names of its codes.

A card is a number: the deck's players in order from 0, then one number for each kind of special
card from `MAX_PLAYERS`. Special cards of a kind are alike, so they are counted, not told apart.
"""

from touchline.envs.core.compiled.jit import Code

HAND_LIMIT = 7
ACTIONS_A_TURN = 3
SQUAD = (1, 2, 2, 2)
"""The players of each `Role` in a legal seven."""
SEVEN = sum(SQUAD)

MAX_NATIONS = 8
MAX_PLAYERS = 120
MAX_SPECIALS = 48
MAX_INSTANTS = 24
MAX_RATING = 99
MAX_CARDS = MAX_PLAYERS + MAX_SPECIALS
MAX_STACK = MAX_INSTANTS + 1
WORDS = 2
"""The length of a bit set of players."""

SPECIAL_KINDS = 5
CARDS = MAX_PLAYERS + SPECIAL_KINDS
NONE = -1


class Role(Code):
    GK = 0
    DEF = 1
    MID = 2
    FWD = 3


ROLES = len(Role)


class Move(Code):
    """What can stand on the stack. All but the last are also the kinds of special card."""

    YELLOW = 0
    RED = 1
    PLAYER_TRANSFER = 2
    PLAY_ON = 3
    OVERTURNED = 4
    TACKLE = 5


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
