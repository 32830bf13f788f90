"""A match as readable JSON, in the pitch's own coordinates."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from touchline.envs.core.compiled.jit import State
from touchline.envs.core.config import Seat, seat_name
from touchline.envs.core.errors import quoted, suggestion
from touchline.envs.core.support.validation import Model, folded
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.actions import COLUMN_X
from touchline.envs.fito_football.observation import MOST_GOALS_SHOWN
from touchline.envs.fito_football.physics.scene import NOBODY
from touchline.envs.fito_football.pitch import DIE, OUTFIELD, SQUAD
from touchline.envs.fito_football.rules.formations import FORMATIONS
from touchline.envs.fito_football.state import Phase, Stage, in_words, keeper_in_goal

IN_GOAL = "in goal"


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
            position[name] = pitch.number_of(int(state[name]))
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
        bodies = range(pitch.keeper_of(team), pitch.barrier_of(team))
        disks = {str(pitch.number_of(body)): _pair(scene.x[body], scene.y[body]) for body in bodies}
        dumped["disks"] = disks | ({"1": IN_GOAL} if keeper_in_goal(state, team) else {})
    return dumped
