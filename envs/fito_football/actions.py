"""The discrete actions, and the tables that turn them into spots, directions and strengths."""

import math

import numpy as np

from touchline.envs.core.compiled.actions import Actions, Group
from touchline.envs.core.compiled.portable_math import cos_sin
from touchline.envs.fito_football.pitch import SQUAD
from touchline.envs.fito_football.rules.formations import FORMATION_NAMES, FREE_SET_UP

COLUMNS, ROWS, GRID_STEP = 16, 21, 5.0
COLUMN_X = GRID_STEP * (np.arange(COLUMNS) - COLUMNS + 0.5)
ROW_Y = GRID_STEP * (np.arange(ROWS) - ROWS // 2)

CUTS_A_SIDE = 10
CUTS = 2 * CUTS_A_SIDE + 1
CUT_OFFSETS = (CUTS_A_SIDE - np.arange(CUTS)) / (CUTS_A_SIDE + 1)
"""How far left of the die's centre a cut aims, as a share of the most that still touches it."""

BEARINGS = 24
BEARING_DEGREES = np.arange(BEARINGS) * (360 // BEARINGS)
_DIRECTIONS = np.round([cos_sin(math.radians(degrees)) for degrees in BEARING_DEGREES], 12)
BEARING_X, BEARING_Y = _DIRECTIONS.T.copy()  # rounded, so that the axes are exact

POWERS = 10
SPIN_NAMES = ("", " spin left", " spin right")
STRIKES = POWERS * len(SPIN_NAMES)
STRIKE_POWER = np.tile(np.arange(1, POWERS + 1) / POWERS, len(SPIN_NAMES))
STRIKE_SPIN = np.repeat([0.0, 1.0, -1.0], POWERS)

ACTIONS = Actions(
    Group("formation", FREE_SET_UP + 1, "Set up in a preset formation, or (the last) freely."),
    Group("column", COLUMNS, "Free set-up: the next disk's x, in steps of 5 cm."),
    Group("row", ROWS, "Free set-up: its y, in steps of 5 cm."),
    Group("disk", SQUAD, "The disk to flick, or to take a corner or a free kick with."),
    Group(
        "cut",
        CUTS,
        "Aim at the die, to send it right or left of the line from the disk: 10 is the thinnest.",
    ),
    Group(
        "bearing",
        BEARINGS,
        "Aim a flick or a throw this way, or place a disk on this side of the die: degrees "
        "anticlockwise from the direction of attack.",
    ),
    Group("power", STRIKES, "Flick or throw at 10 to 100%. Left spin is anticlockwise."),
    Group("wait", 1, "Let the turn's time run out."),
)


def action_name(group: str, index: int) -> str:
    match group:
        case "formation":
            return "free set-up" if index == FREE_SET_UP else f"formation {FORMATION_NAMES[index]}"
        case "column":
            return f"x {COLUMN_X[index]:g}"
        case "row":
            return f"y {ROW_Y[index]:g}"
        case "disk":
            return f"disk {index + 1}"
        case "cut" if index == CUTS_A_SIDE:
            return "straight"
        case "cut":
            return f"cut {'left' if index > CUTS_A_SIDE else 'right'} {abs(index - CUTS_A_SIDE)}"
        case "bearing":
            return f"bearing {BEARING_DEGREES[index]}"
        case "power":
            return f"power {STRIKE_POWER[index] * 100:.0f}{SPIN_NAMES[index // POWERS]}"
    return group
