"""A match as readable JSON, in the table's own coordinates."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Record, State
from touchline.envs.core.compiled.record import RANDOM_SEAT
from touchline.envs.core.config import Seat, seat_name
from touchline.envs.core.errors import PositionError, quoted, suggestion
from touchline.envs.core.validation import Model, folded
from touchline.envs.fito_football.actions import COLUMN_X
from touchline.envs.fito_football.observation import MOST_GOALS_SHOWN
from touchline.envs.fito_football.physics.scene import NOBODY, SCENE
from touchline.envs.fito_football.pitch import (
    DIE,
    HALF_LENGTH,
    HALF_WIDTH,
    OUTFIELD,
    SMALL_AREA_FRONT,
    SQUAD,
    barrier_of,
    body_of,
    keeper_of,
    number_of,
)
from touchline.envs.fito_football.positions import checks as checks
from touchline.envs.fito_football.rules.formations import FORMATION_NAMES, FORMATIONS
from touchline.envs.fito_football.rules.setup import line_up
from touchline.envs.fito_football.rules.spots import Zone, put_near
from touchline.envs.fito_football.state import Phase, Stage, begin, facing, in_words, keeper_in_goal

IN_GOAL = "in goal"
_STAGES = {
    Phase.SET_UP: (Stage.FORMATION, Stage.COLUMN, Stage.ROW),
    Phase.KICK_OFF: (Stage.DISK, Stage.AIM, Stage.POWER),
    Phase.SECOND_FLICK: (Stage.DISK, Stage.AIM, Stage.POWER),
    Phase.OPEN_PLAY: (Stage.DISK, Stage.AIM, Stage.POWER),
    Phase.THROW_IN: (Stage.AIM, Stage.POWER),
    Phase.GOAL_KICK: (Stage.AIM, Stage.POWER),
    Phase.CORNER: (Stage.DISK, Stage.PLACE, Stage.AIM, Stage.POWER),
    Phase.FOUL: (Stage.PLACE,),
    Phase.FREE_KICK: (Stage.DISK, Stage.PLACE, Stage.AIM, Stage.POWER),
}


def _by_name(codes: type[Phase] | type[Stage]) -> BeforeValidator:
    def read(name: Any) -> Any:
        if not isinstance(name, str) or folded(name).upper() not in codes.__members__:
            hint = suggestion(str(name), [in_words(code) for code in codes])
            raise ValueError(f"unknown name {quoted(name)}; {hint}")
        return codes[folded(name).upper()]

    return BeforeValidator(read)


def _read_formation(set_up: Any) -> Any:
    if isinstance(set_up, str) and set_up.casefold() not in FORMATIONS:
        raise ValueError(f"unknown formation {quoted(set_up)}; {suggestion(set_up, FORMATIONS)}")
    return FORMATIONS[set_up.casefold()] if isinstance(set_up, str) else set_up


def _read_spot(spot: Any) -> Any:
    return None if isinstance(spot, str) and folded(spot) == folded(IN_GOAL) else spot


_Length = Annotated[float, Field(ge=-100, le=100)]
_Point = tuple[_Length, _Length]
_Number = Annotated[int, Field(ge=1, le=SQUAD)]
_Team = Annotated[Seat, Field(le=1)]
_Goals = Annotated[int, Field(ge=0, le=MOST_GOALS_SHOWN)]


class Team(Model):
    set_up: Annotated[list[_Point] | None, BeforeValidator(_read_formation)] = Field(
        None, max_length=OUTFIELD
    )
    disks: dict[_Number, Annotated[_Point | None, BeforeValidator(_read_spot)]] = Field(
        default_factory=dict
    )


class Position(Model):
    half: Literal[1, 2] = 1
    clock: float = Field(0.0, ge=0)
    score: tuple[_Goals, _Goals] = (0, 0)
    opener: _Team | None = None
    to_act: _Team = 0
    phase: Annotated[Phase, _by_name(Phase)] = Phase.OPEN_PLAY
    stage: Annotated[Stage, _by_name(Stage)] | None = None
    chosen: _Number | None = None
    barred: _Number | None = None
    offender: _Number | None = None
    aim: _Point | None = None
    column: float | None = None
    loses_turn: bool = False
    die: _Point | None = None
    player_0: Team = Field(default_factory=Team)
    player_1: Team = Field(default_factory=Team)


def dump(state: State) -> dict[str, Any]:
    position: dict[str, Any] = {
        "half": int(state.half) + 1,
        "clock": float(state.clock),
        "score": state.goals.tolist(),
        "opener": None if state.opener == NOBODY else seat_name(state.opener),
        "to_act": seat_name(state.seat),
        "phase": in_words(Phase(state.phase)),
        "stage": in_words(Stage(state.stage)),
    }
    for name in ("chosen", "barred", "offender"):
        if state[name] not in (NOBODY, DIE):
            position[name] = number_of(int(state[name]))
    if state.stage == Stage.POWER:
        position["aim"] = _pair(state.aim_x, state.aim_y)
    if state.stage == Stage.ROW:
        position["column"] = float(COLUMN_X[state.column])
    if state.loses_turn:
        position["loses_turn"] = True
    position["die"] = _pair(state.scene.x[DIE], state.scene.y[DIE])
    return position | {seat_name(team): _dump_team(state, team) for team in range(2)}


def _pair(x: float, y: float) -> list[float]:
    return [float(x), float(y)]


def _dump_team(state: State, team: int) -> dict[str, Any]:
    scene, placed = state.scene, int(state.placed[team])
    set_up = list(map(_pair, state.set_up_x[team, :placed], state.set_up_y[team, :placed]))
    presets = [name for name, spots in FORMATIONS.items() if np.array_equal(spots, set_up)]
    dumped: dict[str, Any] = {"set_up": presets[0] if presets else set_up}
    if state.phase != Phase.SET_UP:
        bodies = range(keeper_of(team), barrier_of(team))
        disks = {str(number_of(body)): _pair(scene.x[body], scene.y[body]) for body in bodies}
        dumped["disks"] = disks | ({"1": IN_GOAL} if keeper_in_goal(state, team) else {})
    return dumped


def load(state: State, position: Position, rng: np.random.Generator) -> None:
    _load_match(state, position, rng)
    _load_move(state, position)
    teams = (position.player_0, position.player_1)
    for team in range(2):
        _load_set_up(state, team, teams[team])
    line_up(state)
    checks.check_set_ups(state)
    state.scene.x[DIE], state.scene.y[DIE] = position.die or _usual_die_spot(state)
    given = sum(_move_disks(state, team, teams[team]) for team in range(2))
    if _is_keeper_needed(state, teams[state.seat]):
        state.scene.present ^= 1 << keeper_of(int(state.seat)) | 1 << barrier_of(int(state.seat))
    _make_way(state.scene, given | 1 << DIE)
    checks.check_table(state)


def _load_match(state: State, position: Position, rng: np.random.Generator) -> None:
    if position.clock >= state.half_seconds:
        raise PositionError(f"the clock must be under the half's {state.half_seconds:g} seconds")
    state.half, state.clock, state.goals = position.half - 1, position.clock, position.score
    before_kick_off = position.phase == Phase.SET_UP and position.half == 1
    if position.phase == Phase.SET_UP and position.clock > 0:
        raise PositionError("the clock is at 0 during a set-up")
    if before_kick_off and (position.opener is not None or any(position.score)):
        raise PositionError("there is no opener and no score before the first kick-off")
    if position.opener is not None:
        state.opener = position.opener
    elif before_kick_off:
        state.opener = NOBODY
    else:
        state.opener = rng.integers(2) if state.first_player == RANDOM_SEAT else state.first_player


def _load_move(state: State, position: Position) -> None:
    phase, team = position.phase, position.to_act
    stage = _STAGES[phase][0] if position.stage is None else position.stage
    if stage not in _STAGES[phase]:
        stages = ", ".join(map(in_words, _STAGES[phase]))
        raise PositionError(f"the stages of {in_words(phase)} are {stages}; not {in_words(stage)}")
    begin(state, phase, team)
    state.stage = stage
    needed = {
        "chosen": stage >= Stage.PLACE and state.chosen != DIE,
        "barred": phase == Phase.SECOND_FLICK,
        "aim": stage == Stage.POWER,
        "column": stage == Stage.ROW,
    }
    allowed = needed | {"offender": phase == Phase.FREE_KICK}
    for name, is_allowed in allowed.items():
        given = getattr(position, name) is not None
        if (given and not is_allowed) or (not given and needed.get(name)):
            verb = "has no" if given else "needs"
            raise PositionError(f"{in_words(phase)} at the stage {in_words(stage)} {verb} {name!r}")
    if position.loses_turn and phase != Phase.GOAL_KICK:
        raise PositionError("loses_turn belongs to a goal kick")
    if position.chosen is not None and position.chosen == position.barred:
        raise PositionError(f"disk {position.chosen} is barred from the second flick")
    state.loses_turn = position.loses_turn
    for name, owner in (("chosen", team), ("barred", team), ("offender", 1 - team)):
        if getattr(position, name) is not None:
            state[name] = body_of(owner, getattr(position, name))
    if position.aim is not None:
        length = float(np.hypot(*position.aim))
        if length < 1e-6:
            raise PositionError("the aim needs a direction")
        # A dumped aim must come back to the last bit.
        state.aim_x, state.aim_y = np.divide(position.aim, 1 if abs(length - 1) < 1e-9 else length)
    if position.column is not None:
        if position.column not in COLUMN_X:
            raise PositionError("column must be one of -77.5, -72.5, ..., -2.5")
        state.column = COLUMN_X.tolist().index(position.column)


def _load_set_up(state: State, team: int, given: Team) -> None:
    set_up: Any = given.set_up
    if set_up is None:
        has_set_up = state.phase != Phase.SET_UP or (team == state.half and team != state.seat)
        set_up = FORMATIONS[FORMATION_NAMES[0]] if has_set_up else []
    state.placed[team] = placed = len(set_up)
    state.set_up_x[team, :placed], state.set_up_y[team, :placed] = np.reshape(set_up, (-1, 2)).T


def _usual_die_spot(state: State) -> tuple[float, float]:
    ahead = facing(state, state.seat)
    return {
        Phase.THROW_IN: (0.0, ahead * HALF_WIDTH),
        Phase.GOAL_KICK: (-ahead * SMALL_AREA_FRONT, 0.0),
        Phase.CORNER: (ahead * HALF_LENGTH, ahead * HALF_WIDTH),
    }.get(Phase(state.phase), (0.0, 0.0))


def _move_disks(state: State, team: int, given: Team) -> int:
    """Returns the set of the disks that the position places itself."""
    if given.disks and state.phase == Phase.SET_UP:
        raise PositionError("during a set-up, give the disks' spots under set_up")
    scene, moved = state.scene, 0
    for number, spot in given.disks.items():
        body = body_of(team, number)
        if spot is None and number != 1:
            raise PositionError(f"{checks.piece_name(body)} needs a spot: only a keeper is in goal")
        if spot is not None:
            scene.x[body], scene.y[body] = spot
            moved |= 1 << body
    if moved >> keeper_of(team) & 1:
        scene.present ^= 1 << keeper_of(team) | 1 << barrier_of(team)
    return moved


def _is_keeper_needed(state: State, given: Team) -> bool:
    """Whether the keeper is chosen but left out of the position, and so has just come out."""
    return bool(state.chosen == keeper_of(int(state.seat)) and 1 not in given.disks)


@entry
def _step_aside(scenes: Array, disk: int) -> None:
    scene = scenes[0]
    put_near(scene, disk, scene.x[disk], scene.y[disk], scene.present, Zone.FIELD)


def _make_way(scene: Record, given: int) -> None:
    """A disk that the position leaves out gives way to the pieces that it places (F25)."""
    for disk, other in checks.overlapping_pairs(scene):
        if given >> other & ~given >> disk & 1:
            scenes = np.array([scene], dtype=SCENE)
            _step_aside(scenes, disk)
            scene.x[disk], scene.y[disk] = scenes["x"][0, disk], scenes["y"][0, disk]
