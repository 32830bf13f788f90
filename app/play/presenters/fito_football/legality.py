"""Where the rules let a piece go. They would move any other choice, so the table refuses it."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.portable_math import cos_sin
from touchline.envs.core.game import copy_of, record_at
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.pitch import DIE, DISKS, body_of, number_of
from touchline.envs.fito_football.rules.restarts import may_aim, may_place
from touchline.envs.fito_football.rules.spots import Zone, in_zone, overlapping
from touchline.envs.fito_football.rules.turn import choose_disk
from touchline.envs.fito_football.state import Phase, Stage, facing
from touchline.play.presenters.base import Json
from touchline.play.presenters.single_moves import Records
from touchline.play.requests import Point

REASONS = {
    Phase.THROW_IN: "a throw-in must go into the pitch",
    Phase.CORNER: "the disk must stand wholly off the pitch",
    Phase.FOUL: "the disk may not stand in a small area or touch the goal",
    Phase.FREE_KICK: "the disk may not stand in a small area, or touch the goal or the offender",
}
"""For each phase that restricts a bearing, why one is refused."""
_STEP = 0.25  # in degrees


@entry
def _try_aims(states: Array, body: int, aims: Array, allowed: Array) -> None:
    state = states[0]
    if state.stage == Stage.DISK:
        choose_disk(state, number_of(body))
    ahead = facing(state, state.seat)
    for index in range(len(aims)):
        cos, sin = cos_sin(math.pi * np.float64(aims[index]))
        if state.stage == Stage.PLACE:
            allowed[index] = may_place(state, ahead * cos, ahead * sin)
        else:
            allowed[index] = may_aim(state, ahead * sin)


def allows(records: Records, body: int, aims: ArrayLike) -> NDArray[np.bool_]:
    """Whether `body` may be placed or thrown on each bearing, given as a vector's `aim`."""
    allowed = np.empty(np.size(aims), np.bool_)
    _try_aims(copy_of(records), body, np.array(aims, np.float32), allowed)
    return allowed


def arcs(records: Records, body: int) -> list[list[float]]:
    """The legal bearings, as arcs that run anticlockwise from one angle to a larger one."""
    allowed = allows(records, body, np.arange(0, 360, _STEP) / 180)
    if allowed.all():
        return [[0, 360]]
    order = np.arange(len(allowed)) + allowed.argmin()  # no arc then runs over the start
    runs = [
        list(run)
        for is_legal, run in itertools.groupby(order.tolist(), lambda at: allowed[at % len(order)])
        if is_legal
    ]
    return [[run[0] * _STEP, run[-1] * _STEP] for run in runs]


def misplaced(records: Records, spots: Sequence[Point]) -> Json | None:
    """What is wrong with a set-up. Each of its `faults` is one disk, or two that touch."""
    state = record_at(copy_of(records))
    scene, team, ahead = state.scene, int(state.seat), facing(state, int(state.seat))
    bodies = [body_of(team, number) for number in range(2, 2 + len(spots))]
    spots_of = dict(zip(bodies, np.array(spots, np.float32).tolist(), strict=True))
    for body, (x, y) in spots_of.items():
        scene.x[body], scene.y[body] = ahead * x, ahead * y
        scene.present |= 1 << body
    faults: dict[tuple[int, ...], str] = {}
    for body, (x, y) in spots_of.items():
        radius, disk = float(scene.radius[body]), f"disk {number_of(body)}"
        touched = overlapping(scene, ahead * x, ahead * y, radius) & ~(1 << body)
        if pitch.in_small_area(x, y):
            faults[body,] = f"{disk} is in the small area"
        elif not in_zone(Zone.LEFT_HALF, x, y, radius):
            faults[body,] = f"{disk} is not wholly inside your half"
        elif touched & ~DISKS:
            faults[body,] = f"{disk} touches the {'die' if touched >> DIE & 1 else 'goal'}"
        for other in members(touched):
            if other in spots_of and other > body:
                faults[body, other] = f"disks {number_of(body)} and {number_of(other)} touch"
    return {"text": ", and ".join(faults.values()), "faults": list(faults)} if faults else None
