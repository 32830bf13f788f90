"""What a start leaves to chance: who kicked off the match, and where a drill's pieces stand."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Record, State, kernel
from touchline.envs.core.compiled.portable_math import cos_sin
from touchline.envs.core.compiled.record import first_seat
from touchline.envs.fito_football.physics.scene import NOBODY
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, HALF_WIDTH, SQUAD
from touchline.envs.fito_football.positions.schema import Position
from touchline.envs.fito_football.rules.shots import turned
from touchline.envs.fito_football.rules.spots import Zone, put_near
from touchline.envs.fito_football.state import Phase, facing

_RANGE = ("f8", (2,))
_SPOT = np.dtype([("body", "i8"), ("from_die", "i8"), ("distance", *_RANGE), ("angle", *_RANGE)])
OPENING = np.dtype(
    [("opener", "?"), ("attacker", "i8"), ("count", "i8"), ("spots", _SPOT, (SQUAD,))], align=True
)


class Spot(NamedTuple):
    """Where a piece may stand, by ranges of cm and degrees. Half the layouts are mirrored."""

    body: int
    from_die: bool
    """From the die, angles count from its line to the goal; from the goal, from straight out."""
    distance: tuple[float, float]
    angle: tuple[float, float]


def leave_open(
    state: State, position: Position, opening: Record, spots: Sequence[Spot], attacker: int
) -> None:
    """The `spots` are before the goal that the team `attacker` attacks."""
    opening.opener = position.opener is None and state.opener != NOBODY
    opening.attacker, opening.count = attacker, len(spots)
    opening.spots[: len(spots)] = np.array(list(map(tuple, spots)), _SPOT)


@kernel
def _place(state: State, spot: Record, ahead: float, side: float) -> None:
    scene, goal = state.scene, ahead * HALF_LENGTH
    x, y, ux, uy = goal, 0.0, -ahead, 0.0
    if spot.from_die:
        x, y = scene.x[DIE], scene.y[DIE]
        length = math.sqrt((goal - x) ** 2 + y * y)
        ux, uy = (goal - x) / length, -y / length
    distance = rng.between(state, spot.distance[0], spot.distance[1])
    cos, sin = cos_sin(math.radians(side * rng.between(state, spot.angle[0], spot.angle[1])))
    ux, uy = turned(ux, uy, cos, sin)
    put_near(scene, spot.body, x + distance * ux, y + distance * uy, scene.present, Zone.FIELD)


@kernel
def deal_open(state: State, opening: Record) -> None:
    if opening.opener:
        state.opener = first_seat(state)
    if opening.count:
        ahead, side = facing(state, opening.attacker), 2.0 * rng.below(state, 2) - 1.0
        if state.phase == Phase.CORNER:
            state.scene.y[DIE] = side * ahead * -HALF_WIDTH
        for index in range(opening.count):
            _place(state, opening.spots[index], ahead, side)
