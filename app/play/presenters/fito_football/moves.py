"""From a person's gesture to the vectors of Fito Football's continuous form."""

import math
from collections.abc import Collection, Sequence

from touchline.envs.core.errors import ActionError, quoted
from touchline.envs.core.game import SeatView
from touchline.envs.core.moves import Freehand
from touchline.envs.fito_football.actions import ACTIONS
from touchline.envs.fito_football.config import Config
from touchline.envs.fito_football.pitch import (
    DIE,
    HALF_LENGTH,
    HALF_WIDTH,
    OUTFIELD,
    SQUAD,
    body_of,
    number_of,
    team_of,
)
from touchline.envs.fito_football.render.text import DecodedView
from touchline.envs.fito_football.rules.continuous import COMPONENTS, ON_THE_DIE
from touchline.envs.fito_football.rules.formations import FORMATIONS, FREE_SET_UP
from touchline.envs.fito_football.rules.turn import may_wait
from touchline.envs.fito_football.state import Phase, Stage
from touchline.play.requests import Move, Point


def vector(**parts: float) -> Freehand:
    return Freehand([min(max(parts.get(name, 0.0), -1.0), 1.0) for name in COMPONENTS])


def offered(whole: Freehand, components: Collection[str]) -> Freehand:
    """With only the `components` that the game takes, which are fewer in some drills."""
    parts = dict(zip(COMPONENTS, whole.vector, strict=True))
    return Freehand([parts[name] for name in components])


def _band(index: int, count: int) -> float:
    """The middle of one of `count` equal bands."""
    return (2 * index + 1) / count - 1


def radius(config: Config, body: int) -> float:
    if body == DIE:
        return config.equipment.die_radius
    return (config.squad_0, config.squad_1)[team_of(body)].disks()[number_of(body) - 1][0] / 2


def movable(seat_view: SeatView, table: DecodedView) -> list[int]:
    """The bodies that the team to act may flick, throw or place now."""
    if table.stage == Stage.DISK:
        free = seat_view.view["choosable"].nonzero()[0].tolist()
        return [body_of(table.to_act, index + 1) for index in free]
    return [DIE if table.chosen is None else body_of(table.to_act, table.chosen)]


def is_placing(table: DecodedView) -> bool:
    takes_set_piece = table.phase in (Phase.CORNER, Phase.FREE_KICK) and table.stage == Stage.DISK
    return takes_set_piece or table.stage == Stage.PLACE


def _set_up(spots: Sequence[Point] | None) -> list[Freehand]:
    if spots is None or len(spots) != OUTFIELD:
        raise ActionError(f"a set-up needs {OUTFIELD} spots")
    presets = list(FORMATIONS.values())
    if list(spots) in presets:
        return [vector(disk=_band(presets.index(list(spots)), FREE_SET_UP + 1))]  # type: ignore[arg-type]
    disks = [vector(aim=y / HALF_WIDTH, power=2 * x / HALF_LENGTH + 1) for x, y in spots]
    return [vector(disk=_band(FREE_SET_UP, FREE_SET_UP + 1)), *disks]


def is_bounded(table: DecodedView) -> bool:
    """Whether the move is a bearing that the rules may forbid."""
    return is_placing(table) or (table.phase == Phase.THROW_IN and table.stage == Stage.AIM)


def _flick_aim(config: Config, table: DecodedView, body: int, bearing: float) -> float:
    """The inverse of `flick_direction`, which measures an aim from the line to the die."""
    x, y = table.die - table.disks[team_of(body), number_of(body) - 1]
    widest = min((radius(config, body) + radius(config, DIE)) / math.hypot(x, y), 1.0)
    angle, grazing = math.remainder(bearing - math.atan2(y, x), math.tau), math.asin(widest)
    if abs(angle) <= grazing:
        return ON_THE_DIE * math.sin(angle) / widest
    beyond = (abs(angle) - grazing) / (math.pi - grazing)
    return math.copysign(ON_THE_DIE + (1 - ON_THE_DIE) * beyond, angle)


def vectors_of(config: Config, seat_view: SeatView, move: Move) -> list[Freehand]:
    table = DecodedView.seen_in(seat_view, config.half_seconds)
    if table.phase == Phase.SET_UP:
        return _set_up(move.spots)
    if move.action == ACTIONS.wait and may_wait(table):
        return [vector(wait=1)]
    if move.piece is None or move.piece not in movable(seat_view, table):
        raise ActionError(f"piece {quoted(move.piece)} cannot be played now")
    if move.direction is None or not any(move.direction):
        raise ActionError("the move needs a direction")
    bearing = math.atan2(move.direction[1], move.direction[0])
    aim = bearing / math.pi
    if move.piece != DIE and not is_placing(table):
        aim = _flick_aim(config, table, move.piece, bearing)
    disk = 0.0 if move.piece == DIE else _band(number_of(move.piece) - 1, SQUAD)
    return [vector(disk=disk, aim=aim, power=2 * move.power - 1, spin=move.spin)]
