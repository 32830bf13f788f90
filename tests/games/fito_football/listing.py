"""Fito Football's entry in the contract suite."""

import numpy as np

from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.record import Status

_BIG = {"attacker_width": 5, "attacker_bevel": [45, 50, 60, 70, 80, 90], "keeper_width": 5}
_SMALL = {"attacker_width": 4, "attacker_mass": 8, "attacker_bevel": 45, "tall_defender_mass": 15}

TABLES = [
    {},
    {"actions": "continuous"},
    {"noise": 0, "first_player": 1, "half_seconds": 120},
    {
        "squad_0": _BIG,
        "squad_1": _SMALL,
        "equipment": {"die_radius": 1, "barrier_width": 11, "post_radius": 1},
        "half_seconds": 180,
    },
    {"actions": "continuous", "squad_0": _BIG, "squad_1": _BIG, "noise": 3, "half_seconds": 120},
]

# The pieces' numbering and the pitch are written out, so that the check stands on its own.
BARRIERS, DIE, SET_UP = (11, 23), 24, 0
FAULTS = (
    None,
    "a piece is missing or out of place",
    "two pieces overlap",
    "a disk rests off the pitch",
    "a piece rests in a small area",
    "the clock has run out",
)


@entry
def _first_fault(states, live):
    for index in range(len(states)):
        state = states[index]
        scene = state.scene
        for team in range(2):
            squad = scene.present >> 12 * team
            if squad & 1 == squad >> 11 & 1 or squad >> 1 & 1023 != (1 << state.placed[team]) - 1:
                return index, 1
            if state.phase != SET_UP and state.placed[team] != 10:
                return index, 1
        if scene.present >> DIE != 31:
            return index, 1
        for body in range(DIE + 1):
            if not scene.present >> body & 1 or body in BARRIERS:
                continue
            x, y, radius = scene.x[body], scene.y[body], np.float64(scene.radius[body])
            overlapped = 0
            for other in range(32):
                square = (scene.x[other] - x) ** 2 + (scene.y[other] - y) ** 2
                overlapped |= (not square >= (radius + scene.radius[other] - 1e-6) ** 2) << other
            if overlapped & scene.present != 1 << body:
                return index, 2
            in_play = body != DIE and body in (np.int64(state.chosen), np.int64(state.offender))
            if not in_play and max(abs(x) - 80, abs(y) - 53) > radius:
                return index, 3
            if abs(x) > 72 and abs(y) < 10 and not (in_play and body % 12 == 0):
                return index, 4
        if state.status == live and not 0 <= state.clock < state.half_seconds:
            return index, 5
    return -1, 0


def check_invariants(game, records):
    index, fault = _first_fault(records.view(np.uint8).copy().view(records.dtype), int(Status.LIVE))
    assert fault == 0, f"game {index}: {FAULTS[fault]}"
