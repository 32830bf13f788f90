"""A position read into a record, with what it leaves out given its default."""

from typing import Any

import numpy as np

from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Record, State
from touchline.envs.core.position import refusal, require
from touchline.envs.core.position_seats import starting_seat
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.actions import COLUMN_X
from touchline.envs.fito_football.physics.scene import NOBODY, SCENE
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, HALF_WIDTH, SMALL_AREA_FRONT
from touchline.envs.fito_football.positions import checks
from touchline.envs.fito_football.positions.schema import Position, Team
from touchline.envs.fito_football.rules.formations import FORMATION_NAMES, FORMATIONS
from touchline.envs.fito_football.rules.setup import line_up
from touchline.envs.fito_football.rules.spots import Zone, put_near
from touchline.envs.fito_football.state import Phase, Stage, begin, facing, in_words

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
        state.scene.present ^= 1 << pitch.keeper_of(int(state.seat)) | 1 << pitch.barrier_of(
            int(state.seat)
        )
    _make_way(state.scene, given | 1 << DIE)
    checks.check(state)


def _load_match(state: State, position: Position, rng: np.random.Generator) -> None:
    if position.clock >= state.half_seconds:
        raise refusal(f"the clock must be under the half's {state.half_seconds:g} seconds")
    state.half, state.clock, state.goals = position.half - 1, position.clock, position.score
    before_kick_off = position.phase == Phase.SET_UP and position.half == 1
    if position.phase == Phase.SET_UP and position.clock > 0:
        raise refusal("the clock is at 0 during a set-up")
    if before_kick_off and (position.opener is not None or any(position.score)):
        raise refusal("there is no opener and no score before the first kick-off")
    if position.opener is not None:
        state.opener = position.opener
    elif before_kick_off:
        state.opener = NOBODY
    else:
        state.opener = starting_seat(state, rng)


def _load_move(state: State, position: Position) -> None:
    phase, team = position.phase, position.to_act
    stage = _STAGES[phase][0] if position.stage is None else position.stage
    if stage not in _STAGES[phase]:
        stages = ", ".join(map(in_words, _STAGES[phase]))
        raise refusal(f"the stages of {in_words(phase)} are {stages}; not {in_words(stage)}")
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
            raise refusal(f"{in_words(phase)} at the stage {in_words(stage)} {verb} {name!r}")
    if position.loses_turn and phase != Phase.GOAL_KICK:
        raise refusal("loses_turn belongs to a goal kick")
    if position.chosen is not None and position.chosen == position.barred:
        raise refusal(f"disk {position.chosen} is barred from the second flick")
    state.loses_turn = position.loses_turn
    for name, owner in (("chosen", team), ("barred", team), ("offender", 1 - team)):
        if getattr(position, name) is not None:
            state[name] = pitch.body_of(owner, getattr(position, name))
    if position.aim is not None:
        length = float(np.sqrt(np.square(position.aim).sum()))
        require(length >= 1e-6, "the aim needs a direction")
        # A dumped aim must come back to the last bit.
        state.aim_x, state.aim_y = np.divide(position.aim, 1 if abs(length - 1) < 1e-9 else length)
    if position.column is not None:
        require(position.column in COLUMN_X, "column must be one of -77.5, -72.5, ..., -2.5")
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
        raise refusal("during a set-up, give the disks' spots under set_up")
    scene, moved = state.scene, 0
    for number, spot in given.disks.items():
        body = pitch.body_of(team, number)
        if spot is None and number != 1:
            raise refusal(f"{checks.piece_name(body)} needs a spot: only a keeper is in goal")
        if spot is not None:
            scene.x[body], scene.y[body] = spot
            moved |= 1 << body
    if moved >> pitch.keeper_of(team) & 1:
        scene.present ^= 1 << pitch.keeper_of(team) | 1 << pitch.barrier_of(team)
    return moved


def _is_keeper_needed(state: State, given: Team) -> bool:
    """Whether the keeper is chosen but left out of the position, and so has just come out."""
    return bool(state.chosen == pitch.keeper_of(int(state.seat)) and 1 not in given.disks)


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
