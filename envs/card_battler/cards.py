"""What is in the box: action cards, bench cards and formations."""

import numpy as np

from touchline.envs.core.compiled.jit import Code


class Card(Code):
    """Those with a value come first, then the others that can lie in a batch."""

    GOAL_CHANCE = 0
    SCREAMER = 1
    SLIDE_TACKLE = 2
    CATENACCIO = 3
    BOX_TO_BOX = 4
    MAESTRO = 5
    OVERLAP = 6
    SAVE = 7
    NUTMEG = 8
    TIKI_TAKA = 9
    FOUL = 10
    COUNTER = 11
    PENALTY = 12


class Line(Code):
    DEFENSE = 0
    MIDFIELD = 1
    ATTACK = 2


class Bench(Code):
    SUBSTITUTION = 0
    SWITCH = 1
    VAR = 2
    OUT_OF_POSITION = 3


# Name, line, copies and value, in the order of `Card`.
_DECK = (
    ("Goal Chance", Line.ATTACK, 8, 2),
    ("What a Screamer!", Line.ATTACK, 4, 4),
    ("Slide Tackle", Line.DEFENSE, 8, 2),
    ("Catenaccio", Line.DEFENSE, 4, 4),
    ("Box-to-Box", Line.MIDFIELD, 8, 1),
    ("Maestro", Line.MIDFIELD, 5, 2),
    ("Overlap", Line.ATTACK, 2, 0),
    ("Miraculous Save", Line.DEFENSE, 2, 0),
    ("Nutmeg", Line.MIDFIELD, 5, 0),
    ("Tiki-Taka", Line.MIDFIELD, 2, 0),
    ("Tactical Foul", Line.DEFENSE, 5, 0),
    ("Counter-Attack", Line.ATTACK, 6, 0),
    ("Penalty!", Line.ATTACK, 1, 0),
)
CARD_NAMES = tuple(row[0] for row in _DECK)
LINE_OF, COPIES, VALUE = (np.array([row[column] for row in _DECK]) for column in (1, 2, 3))
KINDS, LINES = len(Card), len(Line)
VALUED_KINDS, BATCH_KINDS = int(Card.OVERLAP), int(Card.NUTMEG)
DECK = np.repeat(np.arange(KINDS, dtype=np.int8), COPIES)
DECK_SIZE = len(DECK)

# Sets of kinds, a bit each.
SHOTS = 1 << Card.GOAL_CHANCE | 1 << Card.SCREAMER
TACKLES = 1 << Card.SLIDE_TACKLE | 1 << Card.CATENACCIO
TWO_WAY = 1 << Card.BOX_TO_BOX | 1 << Card.MAESTRO
LINE_KINDS = np.array([(1 << np.flatnonzero(line == LINE_OF)).sum() for line in range(LINES)])

LINE_NAMES = ("Defense", "Midfield", "Attack")
BENCH_NAMES = ("Substitution", "Formation Switch", "VAR Goal Check", "Out of Position")
FULL_BENCH = np.array([2, 1, 1, 1], dtype=np.int8)
VAR_CARDS = 3

PLAYERS = 5
FORMATIONS = np.array(
    [(d, m, PLAYERS - d - m) for d in range(PLAYERS + 1) for m in range(PLAYERS + 1 - d)],
    dtype=np.int8,
)
FORMATION_NAMES = tuple("-".join(map(str, lines)) for lines in FORMATIONS.tolist())
ANY_FORMATION = (1 << len(FORMATIONS)) - 1
STARTING_FORMATIONS = int((1 << np.flatnonzero(FORMATIONS.all(axis=1))).sum())
SUBSTITUTIONS = np.array([(a, b) for a in range(LINES) for b in range(LINES) if a != b])
"""The line that a player leaves and the line it joins."""
