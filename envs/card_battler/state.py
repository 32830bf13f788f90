"""The record that holds one match, and the codes in it."""

import numpy as np

from touchline.envs.card_battler.actions import ACTIONS, SIGNAL_NAMES
from touchline.envs.card_battler.cards import BATCH_KINDS, DECK_SIZE, KINDS, LINES, Bench
from touchline.envs.core.compiled.jit import Code
from touchline.envs.core.compiled.record import game_record

SEATS = 4
NOBODY = -1
MAX_STEPS = 76
"""Of a trail: enough for each card to be spent, each Nutmeg, and each card that a VAR shows."""
DEFENCE_GROUPS = 3
"""All batches without an Overlap lie in group 0; each of the two Overlaps can have its own."""


class Phase(Code):
    ATTACK = 0  # the active side, or a side that counters, makes up its attack
    DEFEND = 1
    HELD = 2  # the defence has succeeded; the attacker may foul or play Penalty!
    COUNTER = 3  # then the defender may counter
    BUILD_UP = 4  # Nutmeg or Tiki-Taka is about to resolve, and may be fouled
    FOULED = 5  # the fouled side may play Penalty!
    PENALTY = 6  # a Penalty! waits for its answer
    DISCARD = 7
    FORMATION = 8
    PLACE_SAVE = 9
    KICK = 10


class Choice(Code):
    """A small decision inside a phase."""

    NONE = 0
    SIGNAL = 1
    SWITCH = 2
    VAR = 3


class Period(Code):
    FIRST_HALF = 0
    SECOND_HALF = 1
    EXTRA_FIRST_HALF = 2
    EXTRA_SECOND_HALF = 3
    SHOOTOUT = 4


class Role(Code):
    """What a side's Box-to-Box and Maestro cards are bound to in this exchange."""

    ATTACK = 0
    DEFENCE = 1


class Tiebreak(Code):
    DRAW = 0
    EXTRA_TIME = 1
    SHOOTOUT = 2


class Ending(Code):
    FULL_TIME = 0
    LEVEL_AT_FULL_TIME = 1
    EXTRA_TIME = 2
    SHOOTOUT = 3
    SUDDEN_DEATH = 4


class Deed(Code):
    """What a step of the trail did with a card in a hand."""

    SPENT = 0
    TAKEN = 1  # by the step's other seat
    SEEN = 2  # likewise


class News(Code):
    """Public events. `text.narrate` shows what the two numbers of each mean."""

    LINES_UP = 1
    TURN = 2
    PASSES = 3
    ENDS_TURN = 4
    PLAYS = 5
    CONVERTS = 6
    BUILDS_UP = 7
    TAKES = 8
    LOSES = 9
    FOULS = 10
    LAUNCHES = 11
    STOPS = 12
    SCORES = 13
    SUBSTITUTES = 14
    SWITCHES = 15
    SPENDS = 16
    KEEPS = 17
    SIGNALS = 18
    DISCARDS = 19
    PERIOD = 20
    KICKS = 21


HAND = np.dtype(
    [
        ("cards", "i1", (KINDS,)),  # how many of each kind
        ("held", "i1"),
        ("kinds", "i2"),  # a bit for each kind in `cards`
    ],
    align=True,
)
# The observation copies these three whole, so its sections follow their fields.
TEAM = np.dtype(
    [
        ("lines", "i1", (LINES,)),  # the formation in force; all 0 until one is chosen
        ("lasting", "i1", (LINES,)),  # the formation without a Formation Switch
        ("bench", "i1", (len(Bench),)),
        ("switched", "?"),
        ("role", "i1", (len(Role),)),  # one-hot, or all 0
        ("signal", "i1", (len(SIGNAL_NAMES),)),  # likewise
        ("goals", "i1"),
        ("kicks", "i1"),
        ("kicks_scored", "i1"),
        ("lead", "i1"),  # a seat
    ],
    align=True,
)
BATCH = np.dtype(
    [
        ("cards", "i1", (BATCH_KINDS,)),
        ("used", "i1", (LINES,)),  # cards that count against each line's cap
        ("value", "i1"),
        ("laying", "?"),  # the time for bench cards, build-up cards and fouls is over
        ("converting", "?"),  # Out of Position covers it
    ],
    align=True,
)
DUEL = np.dtype(
    [
        ("attack", "i1", (BATCH_KINDS,)),
        ("defence", "i1", (DEFENCE_GROUPS, BATCH_KINDS)),
        ("attack_value", "i1"),
        ("defence_value", "i1"),
        ("countered", "i1"),  # the value that a Counter-Attack took over, or 0
        ("swapped", "i1"),  # 1 while the active side defends
        ("foul_run", "i1"),
        ("no_counter", "?"),
    ],
    align=True,
)
PAUSE = np.dtype(
    [
        ("phase", "i1"),  # where play goes on
        ("seat", "i1"),  # and with whom
        ("card", "i1"),  # the build-up card that waits
        ("victim", "i1"),
        ("claimant", "i1"),  # the side that may play Penalty!, or has
    ],
    align=True,
)
RECORD = game_record(
    ACTIONS.total,
    [
        ("phase", "i1"),
        ("choice", "i1"),
        ("period", "i1"),
        ("active", "i1"),  # the side whose turn, kick-off or kick it is
        ("starter", "i1"),
        ("conceded", "i1"),  # the side that let in this turn's goal, or NOBODY
        ("played", "?"),  # whether the active side has played a card in this turn
        ("last_turn", "?"),
        ("tiebreak", "i1"),
        ("pile_size", "i1"),
        ("drawable", "i1"),  # cards until drawing stops
        ("peeker", "i1"),  # the seat that has seen the top `peeked` cards
        ("peeked", "i1"),
        ("save_spot", "i1"),  # a bit, or 0
        ("trail_length", "i1"),
        ("batch", BATCH),  # the batch that is being made up
        ("duel", DUEL),  # the round under way
        ("pause", PAUSE),  # what a build-up card, a foul or a Penalty! interrupts
        ("teams", TEAM, (2,)),
        ("spent", "i1", (KINDS,)),  # every face-up card: on the table or discarded
        ("hands", HAND, (SEATS,)),
        ("pile", "i1", (DECK_SIZE,)),  # top last; the unseen half of extra time lies first
        ("known", "i1", (SEATS, SEATS, KINDS)),  # [viewer, holder]: at least this many of a kind
        ("trail", "i2", (MAX_STEPS,)),  # `rules/trail.py` explains it
    ],
)
