"""Fito Football by geometry alone: shoot through an open gap, or else play the die into space."""

import math

import numpy as np

from touchline.agents.games.fito_football.heuristic import discretize, plans
from touchline.agents.games.fito_football.heuristic.geometry import direction, has_open_shot, threat
from touchline.agents.games.fito_football.heuristic.lanes import BLOCKED, PROGRESS, flicks_next
from touchline.agents.games.fito_football.heuristic.plans import PLAN
from touchline.agents.running.heuristic import UNDECIDED
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, scratch
from touchline.envs.core.compiled.portable_math import asin, atan2, cos_sin
from touchline.envs.core.compiled.transition import Command
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.actions import (
    ACTIONS,
    COLUMN_X,
    CUTS_A_SIDE,
    GRID_STEP,
    ROW_Y,
    ROWS,
)
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, HALF_WIDTH, SQUAD
from touchline.envs.fito_football.rules.continuous import (
    ON_THE_DIE,
    WHOLE,
    Component,
    write_offered,
)
from touchline.envs.fito_football.rules.formations import (
    FORMATION_NAMES,
    FORMATION_SPOTS,
    FREE_SET_UP,
)
from touchline.envs.fito_football.rules.shots import line_to_die
from touchline.envs.fito_football.state import Phase, Stage, facing, is_throw

_FORMATIONS = np.array([FORMATION_NAMES.index(name) for name in ("4-4-2", "4-2-4", "diamond")])
_FIRST_ATTACKER, _ATTACKERS = 6, 0b111111
_FREE_PASS = 0.1  # the worth in goals of a restart whose team also has the next flick
_SECONDS_A_GOAL = 140.0  # about what two of these players take, with the default options


@kernel
def _nearest_row(state: State, y: float) -> int:
    best, best_distance = 0, math.inf
    for row in range(ROWS):
        if bits.has(state.legal, ACTIONS.row + row) and abs(ROW_Y[row] - y) < best_distance:
            best, best_distance = row, abs(ROW_Y[row] - y)
    return best


@kernel
def _set_up(state: State, stream: Record, vector: Array) -> int:
    """Take a sound preset. A free set-up that someone else began is finished like one."""
    if state.stage == Stage.FORMATION:
        formation = _FORMATIONS[rng.below(stream, len(_FORMATIONS))]
        if not state.continuous:
            return int(ACTIONS.formation + formation)
        vector[Component.DISK] = discretize.middle_of_band(formation, FREE_SET_UP + 1)
        return Command.VECTOR
    x = FORMATION_SPOTS[_FORMATIONS[0], state.placed[state.seat], 0]
    y = FORMATION_SPOTS[_FORMATIONS[0], state.placed[state.seat], 1]
    if state.continuous:
        vector[Component.POWER], vector[Component.AIM] = 1.0 + 2.0 * x / HALF_LENGTH, y / HALF_WIDTH
        return Command.VECTOR
    if state.stage == Stage.COLUMN:
        return int(ACTIONS.column + int((x - COLUMN_X[0]) / GRID_STEP + 0.5))
    return int(ACTIONS.row + _nearest_row(state, y))


@kernel
def _plan_placing(state: State, plan: Record) -> None:
    """An offender stands in the way of the shot, and a taker behind the best lane (F18, F22)."""
    scene, team = state.scene, int(state.seat)
    own_goal = -facing(state, team) * HALF_LENGTH
    if state.phase == Phase.FOUL:
        plan.body, plan.cuts, plan.power = state.chosen, False, 0.0
        plan.ux, plan.uy, _ = direction(own_goal - scene.x[DIE], -scene.y[DIE])
        return
    plans.plan_lane(state, plan)
    plan.ux, plan.uy = -plan.ux, -plan.uy
    if state.stage == Stage.DISK:  # an attacker from that wing, which leaves the middle manned
        attackers = _ATTACKERS << pitch.body_of(team, _FIRST_ATTACKER)
        plan.body = plans.nearest_disk(
            scene, attackers, 0.0, math.copysign(HALF_WIDTH, scene.y[DIE])
        )


@inline_kernel
def _as_actions(state: State, plan: Record, holds: bool) -> tuple[int, int, int]:
    """This stage's action and, if the plan `holds` at the later stages, theirs."""
    power = int(ACTIONS.power + discretize.power_step(plan.power) - 1)
    if state.stage == Stage.POWER:
        return power, UNDECIDED, UNDECIDED
    cut = int(ACTIONS.cut + CUTS_A_SIDE - discretize.cut_step(plan.offset if plan.cuts else 0.0))
    if state.stage == Stage.DISK:
        disk = int(ACTIONS.disk + pitch.number_of(plan.body) - 1)
        return disk, cut if holds else UNDECIDED, power if holds else UNDECIDED
    aim = cut if plan.cuts else discretize.bearing_action(state, plan.ux, plan.uy)
    return aim, power if holds else UNDECIDED, UNDECIDED


@kernel
def _aim_component(state: State, plan: Record, is_flick: bool) -> float:
    """The inverse of `flick_direction`, or a bearing as a share of 180°."""
    if plan.cuts:
        return float(ON_THE_DIE * plan.offset)
    if not is_flick:
        ahead = facing(state, state.seat)
        return atan2(ahead * plan.uy, ahead * plan.ux) / math.pi
    ux, uy, widest = line_to_die(state.scene, plan.body)
    angle = atan2(ux * plan.uy - uy * plan.ux, ux * plan.ux + uy * plan.uy)
    grazing = asin(widest)
    if abs(angle) <= grazing:
        return ON_THE_DIE * cos_sin(angle)[1] / widest
    beyond = (abs(angle) - grazing) / (math.pi - grazing)
    return math.copysign(ON_THE_DIE + (1.0 - ON_THE_DIE) * beyond, angle)


@kernel
def _choose(state: State, stream: Record, vector: Array) -> tuple[int, int, int]:
    clear(vector)
    if state.phase == Phase.SET_UP:
        return _set_up(state, stream, vector), UNDECIDED, UNDECIDED
    plan = scratch(PLAN)
    clear(plan)
    placing = discretize.is_placing(state)
    is_flick = not placing and not is_throw(state.phase)
    if is_flick:
        plans.plan_flick(state, plan)
        # A later stage weighs only some of the same cuts, so the best stays the best. But once a
        # disk is chosen for the first of two flicks, the second is valued without that disk.
        holds = plan.cuts and not (state.stage == Stage.DISK and flicks_next(state))
    elif placing:
        _plan_placing(state, plan)
        holds = False
    else:
        plans.plan_lane(state, plan)
        holds = True
    if not state.continuous:
        return _as_actions(state, plan, holds and plan.worth > -math.inf)
    if state.stage == Stage.DISK:
        vector[Component.DISK] = discretize.middle_of_band(pitch.number_of(plan.body) - 1, SQUAD)
    vector[Component.AIM] = _aim_component(state, plan, is_flick)
    vector[Component.POWER] = 2.0 * min(plan.power, 1.0) - 1.0
    return Command.VECTOR, UNDECIDED, UNDECIDED


@inline_kernel
def choose_ahead(state: State, stream: Record, vector: Array) -> tuple[int, int, int]:
    whole = scratch(WHOLE).values
    actions = _choose(state, stream, whole)
    write_offered(vector, whole)
    return actions


@inline_kernel
def choose(state: State, stream: Record, vector: Array) -> int:
    return choose_ahead(state, stream, vector)[0]


@kernel
def _goals_at_hand(state: State) -> float:
    """What the position is worth to the team to act."""
    if state.phase == Phase.SET_UP:
        return 0.0
    team = 1 - state.seat if state.phase == Phase.FOUL else int(state.seat)
    x, y = state.scene.x[DIE], state.scene.y[DIE]
    worth = PROGRESS * facing(state, team) * x
    if flicks_next(state):
        worth += _FREE_PASS
    elif state.phase != Phase.GOAL_KICK:
        chance = threat(state, team, x, y, pitch.set_of(state.barred))
        worth += chance * (1.0 if has_open_shot(state, team, x, y) else BLOCKED)
    return float(worth if team == state.seat else -worth)


@kernel
def estimate(state: State, seat: int) -> float:
    """The lead, with the chance at hand, against the spread of the goals still to come."""
    at_hand = _goals_at_hand(state)
    lead = state.goals[seat] - state.goals[1 - seat] + (at_hand if seat == state.seat else -at_hand)
    seconds_left = (2 - state.half) * state.half_seconds - state.clock
    return float(
        0.5 + 0.5 * lead / math.sqrt(lead * lead + 1.2 * seconds_left / _SECONDS_A_GOAL + 0.1)
    )
