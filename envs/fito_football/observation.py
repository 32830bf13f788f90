"""What a team sees: the whole table, turned so that it attacks to the right."""

import math

import numpy as np

from touchline.envs.core.compiled.bits import spread
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.layout import Layout, Section
from touchline.envs.core.compiled.memory import as_record
from touchline.envs.core.compiled.projection import project
from touchline.envs.core.compiled.record import Status
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.actions import COLUMN_X
from touchline.envs.fito_football.physics.scene import NOBODY
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, OUTFIELD, SQUAD, WHOLE_SQUAD
from touchline.envs.fito_football.rules.setup import next_to_set_up
from touchline.envs.fito_football.rules.turn import choosable_disks
from touchline.envs.fito_football.state import Phase, Stage, facing, in_words, keeper_in_goal

PLACE_UNIT, RANGE_UNIT = HALF_LENGTH, 2 * HALF_LENGTH
GOALS_UNIT, MOST_GOALS_SHOWN, CLEAR_LEAD = 10, 999, 3
_FARTHEST = 1.5  # in either unit: set-piece disks may stand 10 cm off the pitch


def _signed(name: str, shape: int | tuple[()], meaning: str, limit: float = 1) -> Section:
    return Section(name, shape, meaning, limit, -limit)


def _listed(codes: type[Phase] | type[Stage]) -> str:
    return ", ".join(in_words(code) for code in codes)


LAYOUT = Layout(
    np.float32,
    [
        Section("phase", len(Phase), f"One-hot: {_listed(Phase)}. All 0 after the end."),
        Section("stage", len(Stage), f"The next choice, one-hot: {_listed(Stage)}."),
        Section("your_move", (), "1 if you are the team to act."),
        Section("choosable", SQUAD, "The disks that the team to act may choose now."),
        Section("chosen", SQUAD, "The disk that it is setting up, placing or flicking."),
        Section("second_half", (), "1 in the second half."),
        Section("clock", (), "The share of this half that has been played."),
        _signed("lead", (), f"Your goals less theirs, over {CLEAR_LEAD}, clipped."),
        _signed("opener", (), "1 if you kicked off the match, -1 if they did, 0 before that."),
        Section("loses_turn", (), "1 if the other team flicks after this goal kick."),
        Section("offender", (), "At a free kick, the offending disk's number, over 11."),
        Section("column", (), "The x chosen in a free set-up, over 80 cm.", 0, -1),
        _signed("die", 2, "The die's x and y from the centre spot, over 80 cm.", _FARTHEST),
        _signed("aim", 2, "The direction of the aim, once it is chosen."),
        _signed(
            "axis",
            2,
            "The direction of the line of sight: from the disk being flicked to the die, and at "
            "other times from the die to the goal that you attack.",
        ),
        Section("die_range", (), "From the line's start to the die, over 160 cm.", _FARTHEST),
        Section("die_width", (), "The sine of the widest aim at which the disk touches the die."),
        _signed("goal_way", 2, "The direction from the die to that goal, along and left of it."),
        Section("goal_range", (), "From the die to that goal, over 160 cm.", _FARTHEST),
        _signed("aim_way", 2, "The direction of the aim, along and left of the line of sight."),
        _signed("aim_offset", (), "How far left of the die it passes: ±1 grazes; clipped.", 2),
    ],
    [
        _signed("x", SQUAD, "Disks 1 to 11, over 80 cm; 0 until set up.", _FARTHEST),
        _signed("y", SQUAD, "The same, to your left.", _FARTHEST),
        _signed("along", SQUAD, "The disks along the line of sight, over 160 cm.", _FARTHEST),
        _signed("across", SQUAD, "The same, to its left.", _FARTHEST),
        _signed("set_up_x", OUTFIELD, "Where disks 2 to 11 return after a goal, over 80 cm."),
        _signed("set_up_y", OUTFIELD, "The same, to your left."),
        Section("placed", (), "The share of those ten disks that is set up."),
        Section("in_goal", (), "1 if the keeper is in goal; x and y are then where it sets off."),
        Section("goals", (), f"Its goals, over {GOALS_UNIT}.", 100),
    ],
)
VIEW = LAYOUT.record


@inline_kernel
def _write_move(state: State, team: int, view: Record) -> None:
    live, stage = int(state.status == Status.LIVE), state.stage
    setting_up = (stage == Stage.COLUMN) | (stage == Stage.ROW)
    chosen = next_to_set_up(state) if setting_up else state.chosen
    spread(view.phase, live << state.phase)
    spread(view.stage, live << stage)
    spread(view.choosable, choosable_disks(state) * (live & (stage == Stage.DISK)))
    spread(view.chosen, pitch.set_of(chosen) >> pitch.keeper_of(state.seat) & WHOLE_SQUAD)
    view.your_move = live & (state.seat == team)
    view.loses_turn = state.loses_turn
    view.offender = pitch.number_of(state.offender) * (1.0 / SQUAD)  # NOBODY has the number 0
    view.column = COLUMN_X[state.column] * (1.0 / PLACE_UNIT) if stage == Stage.ROW else 0.0


@inline_kernel
def _write_match(state: State, team: int, view: Record) -> None:
    lead = state.goals[team] - state.goals[1 - team]
    view.second_half = state.half
    view.clock = min(state.clock / state.half_seconds, 1.0)
    view.lead = min(max(lead, -CLEAR_LEAD), CLEAR_LEAD) * (1.0 / CLEAR_LEAD)
    view.opener = (state.opener != NOBODY) * (1 - 2 * (state.opener ^ team))


@inline_kernel
def _write_line_of_sight(
    state: State, ahead: float, view: Record
) -> tuple[float, float, float, float]:
    """Returns the line's start and its direction, on the table."""
    scene = state.scene
    start = state.chosen if state.stage >= Stage.AIM else DIE
    from_disk = start != DIE
    # The die never rests on the goal's centre, which is in the small area.
    goal_x, goal_y = ahead * HALF_LENGTH - scene.x[DIE], -scene.y[DIE]
    goal_range = math.sqrt(goal_x * goal_x + goal_y * goal_y)
    die_x, die_y = scene.x[DIE] - scene.x[start], scene.y[DIE] - scene.y[start]
    die_range = math.sqrt(die_x * die_x + die_y * die_y)
    per_goal_range = 1.0 / goal_range
    per_length = 1.0 / die_range if from_disk else per_goal_range
    ux = (die_x if from_disk else goal_x) * per_length
    uy = (die_y if from_disk else goal_y) * per_length
    reach = np.float64(scene.radius[start]) + np.float64(scene.radius[DIE])
    aim_along, aim_across = state.aim_x * ux + state.aim_y * uy, state.aim_y * ux - state.aim_x * uy
    offset = aim_across * die_range / reach if aim_along >= 0.0 else math.copysign(2.0, aim_across)

    view.axis[0], view.axis[1] = ahead * ux, ahead * uy
    view.die_range, view.goal_range = die_range * (1 / RANGE_UNIT), goal_range * (1 / RANGE_UNIT)
    view.die_width = min(reach * per_length, 1.0) * from_disk
    view.goal_way[0] = (goal_x * ux + goal_y * uy) * per_goal_range
    view.goal_way[1] = (goal_y * ux - goal_x * uy) * per_goal_range
    view.aim_way[0], view.aim_way[1] = aim_along, aim_across
    view.aim_offset = min(max(offset, -2.0), 2.0) * from_disk
    return scene.x[start], scene.y[start], ux, uy


@kernel
def observe(state: State, seat: int, row: Array) -> None:
    view, scene, team = as_record(row, VIEW), state.scene, max(seat, 0)
    ahead = facing(state, team)
    scale = ahead * (1.0 / PLACE_UNIT)
    _write_move(state, team, view)
    _write_match(state, team, view)
    view.die[0], view.die[1] = scale * scene.x[DIE], scale * scene.y[DIE]
    view.aim[0], view.aim[1] = ahead * state.aim_x, ahead * state.aim_y
    x, y, ux, uy = _write_line_of_sight(state, ahead, view)
    ux, uy = ux * (1.0 / RANGE_UNIT), uy * (1.0 / RANGE_UNIT)
    for place in range(2):
        other, side = team ^ place, view.seats[place]
        first, turn = pitch.keeper_of(other), (1 - 2 * place) / PLACE_UNIT
        project(side.x, scene.x, scene.x, first, (scale, 0.0, 0.0))
        project(side.y, scene.y, scene.y, first, (scale, 0.0, 0.0))
        project(side.along, scene.x, scene.y, first, (ux, uy, -x * ux - y * uy))
        project(side.across, scene.x, scene.y, first, (-uy, ux, x * uy - y * ux))
        project(side.set_up_x, state.set_up_x, state.set_up_x, OUTFIELD * other, (turn, 0.0, 0.0))
        project(side.set_up_y, state.set_up_y, state.set_up_y, OUTFIELD * other, (turn, 0.0, 0.0))
        side.placed = state.placed[other] * (1.0 / OUTFIELD)
        side.in_goal = keeper_in_goal(state, other)
        side.goals = min(state.goals[other], MOST_GOALS_SHOWN) * (1.0 / GOALS_UNIT)
