"""The preset set-ups (F7): the spots of disks 2 to 11, for a team that attacks to the right."""

import numpy as np

_BACK_FOUR = [(-62, 7), (-62, -7), (-57, 24), (-57, -24)]
_BOX = [(-66, 6), (-66, -6), (-50, 14), (-50, -14)]
_WALL = [(-68, 3), (-68, -3), (-69, 9), (-69, -9)]
_KICK_OFF_PAIR = [(-5, 3), (-5, -3)]

FORMATIONS = {
    "4-4-2": [*_BACK_FOUR, (-32, 36), (-35, 12), (-35, -12), (-32, -36), *_KICK_OFF_PAIR],
    "4-3-3": [*_BACK_FOUR, (-36, 20), (-40, 0), (-36, -20), (-8, 32), (-7, 0), (-8, -32)],
    "4-2-4": [*_BACK_FOUR, (-36, 13), (-36, -13), (-6, 34), (-6, -34), *_KICK_OFF_PAIR],
    "4-5-1": [*_BACK_FOUR, (-26, 40), (-34, 19), (-42, 0), (-34, -19), (-26, -40), (-7, 0)],
    "3-5-2": [
        *[(-62, 13), (-62, -13), (-66, 0), (-44, 0)],
        *[(-28, 40), (-32, 17), (-32, -17), (-28, -40), *_KICK_OFF_PAIR],
    ],
    "diamond": [*_BOX, (-40, 0), (-27, 22), (-27, -22), (-17, 0), *_KICK_OFF_PAIR],
    "wall": [*_WALL, (-56, 20), (-52, 0), (-56, -20), (-30, 16), (-30, -16), (-7, 0)],
    "press": [*_BOX, (-4, 42), (-12, 20), (-12, -20), (-4, -42), *_KICK_OFF_PAIR],
}
FORMATION_NAMES = tuple(FORMATIONS)
FORMATION_SPOTS = np.array(list(FORMATIONS.values()), dtype=np.float32)
FREE_SET_UP = len(FORMATIONS)
"""In place of a formation: the team places its disks one by one."""
