"""Whole moves around the heuristic's: variations on it, new ideas and blocks.

Moves are sampled as vectors of the continuous form. The discrete form tries the nearest that it can
express, plays the best one's first action, and plans afresh within that choice at the next stage.
"""

import math

import numpy as np

from touchline.agents.game_agents import MAX_MOVES
from touchline.agents.games.fito_football.heuristic import discretize
from touchline.agents.games.fito_football.heuristic.geometry import direction, full_run
from touchline.agents.games.fito_football.planner.vectors import aim_past_die
from touchline.agents.running import heuristic
from touchline.agents.search.halving.candidates import add_blank, append_action
from touchline.envs.core.compiled import bits, rng, rules, transition
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.portable_math import cos_sin
from touchline.envs.core.compiled.transition import Command
from touchline.envs.fito_football.actions import ACTIONS, CUTS_A_SIDE, POWERS
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, SQUAD, body_of
from touchline.envs.fito_football.rules import continuous
from touchline.envs.fito_football.rules.continuous import Component
from touchline.envs.fito_football.rules.turn import choosable_disks, choose_disk, may_wait
from touchline.envs.fito_football.state import RECORD, Phase, Stage, facing, has_placed_taker

_SQUAD = np.dtype(
    [
        ("usual", "f4", (SQUAD, len(continuous.COMPONENTS))),  # the heuristic's move with each disk
        ("weights", "f8", (SQUAD,)),  # how often each disk is tried
    ],
    align=True,
)
_SIMULATIONS_A_MOVE = 4  # sets how many moves are sampled
_VARIATIONS, _BLOCKS = 0.4, 0.15  # their shares of those moves
_AIM_SPREAD, _POWER_SPREAD = 0.1, 0.3  # of a variation, in the vector's units
_NEAR = 15.0  # cm from the die; beyond it, disks are tried less and less
_BLOCK_NEAREST, _BLOCK_FURTHEST = 4.0, 30.0  # cm from the die


@kernel
def _nearest_action(state: State, target: Array) -> int:
    """The legal action of this stage that is most like the vector."""
    aim, spin = np.float64(target[Component.AIM]), target[Component.SPIN]
    if target[Component.WAIT] > continuous.WAIT_ABOVE:
        return int(ACTIONS.wait)
    if state.stage == Stage.DISK:
        return int(ACTIONS.disk + int(0.5 * (target[Component.DISK] + 1.0) * SQUAD))
    if state.stage == Stage.POWER:
        step = discretize.power_step(0.5 * (target[Component.POWER] + 1.0))
        kind = 0 if state.chosen == DIE or abs(spin) < 0.5 else 1 if spin > 0.0 else 2
        return int(ACTIONS.power + kind * POWERS + step - 1)
    if state.stage == Stage.PLACE or state.chosen == DIE:
        ahead, (cos, sin) = facing(state, state.seat), cos_sin(math.pi * aim)
        return discretize.bearing_action(state, ahead * cos, ahead * sin)
    if abs(aim) <= continuous.ON_THE_DIE:
        cut = discretize.cut_step(aim / continuous.ON_THE_DIE)
        return int(ACTIONS.cut + CUTS_A_SIDE - min(max(cut, -CUTS_A_SIDE), CUTS_A_SIDE))
    ux, uy = continuous.flick_direction(state, aim)
    return discretize.bearing_action(state, ux, uy)


@kernel
def _discretize(candidates: Record, root: Record, target: Array, move: Record) -> None:
    """The discrete actions up to the end of the move. The favourite's are the heuristic's own."""
    state = scratch(RECORD)
    copy(state, root)
    while True:
        action = (
            _nearest_action(state, target)
            if candidates.count
            else heuristic.choose(state, candidates, target)
        )
        append_action(move, action)
        if action == ACTIONS.wait or state.stage == Stage.POWER or state.stage == Stage.PLACE:
            return
        rules.apply(state, action)
        transition.refresh_legal(state)


@kernel
def _is_new(candidates: Record, move: Record) -> bool:
    for index in range(candidates.count):
        other = candidates.moves[index].actions
        if (other[0], other[1], other[2]) == (move.actions[0], move.actions[1], move.actions[2]):
            return False
    return True


@kernel
def _add(candidates: Record, root: Record, target: Array) -> None:
    move = candidates.moves[candidates.count]
    clear(move)
    for index in range(len(target)):
        move.vector[index] = target[index] = min(max(target[index], -1.0), 1.0)
    if root.continuous:
        move.actions[0], move.length = Command.VECTOR, 1
    else:
        _discretize(candidates, root, target, move)
    candidates.count += root.continuous or _is_new(candidates, move)


@kernel
def _ask_heuristic(candidates: Record, root: Record, squad: Record) -> None:
    """Ask the heuristic about each disk that may still be chosen. A throw goes in the first row."""
    state, scene = scratch(RECORD), root.scene
    choosing = root.stage == Stage.DISK
    disks = choosable_disks(root) if choosing else 1
    clear(squad)
    while disks:
        index, disks = bits.lowest(disks), bits.without_lowest(disks)
        copy(state, root)
        state.continuous = True
        if choosing:
            choose_disk(state, index + 1)
        heuristic.choose(state, candidates, squad.usual[index])
        squad.usual[index, Component.DISK] = discretize.middle_of_band(index, SQUAD)
        dx, dy = scene.x[state.chosen] - scene.x[DIE], scene.y[state.chosen] - scene.y[DIE]
        distance = 0.0 if has_placed_taker(root.phase) else dx * dx + dy * dy
        squad.weights[index] = 1.0 / (distance + _NEAR * _NEAR)


@kernel
def _draw_disk(stream: Record, squad: Record) -> int:
    drawn, total = 0, 0.0
    for index in range(SQUAD):
        total += squad.weights[index]
        if rng.uniform(stream) * total < squad.weights[index]:
            drawn = index
    return drawn


@kernel
def _block(stream: Record, root: Record, disk: int, target: Array) -> None:
    """Slide the disk past the die, to a spot between it and the team's own goal."""
    scene, gap = root.scene, rng.between(stream, _BLOCK_NEAREST, _BLOCK_FURTHEST)
    gx, gy, _ = direction(-facing(root, root.seat) * HALF_LENGTH - scene.x[DIE], -scene.y[DIE])
    x, y = scene.x[DIE] + gap * gx, scene.y[DIE] + gap * gy
    bx, by, length = direction(x - scene.x[disk], y - scene.y[disk])
    target[Component.AIM] = aim_past_die(scene, disk, bx, by)
    target[Component.POWER] = 2.0 * math.sqrt(length / full_run(root, disk)) - 1.0


@kernel
def _sample_move(stream: Record, root: Record, squad: Record, target: Array) -> None:
    """A variation on the heuristic's move with some disk, a wholly new move, or a block."""
    index, kind = _draw_disk(stream, squad), rng.uniform(stream)
    disk = body_of(root.seat, index + 1) if root.stage == Stage.DISK else int(root.chosen)
    is_flick = not discretize.is_placing(root) and disk != DIE
    copy(target, squad.usual[index])
    if kind < _VARIATIONS:
        aim, power = rng.normal_pair(stream)
        target[Component.AIM] += _AIM_SPREAD * aim
        target[Component.POWER] += _POWER_SPREAD * power
    elif kind < 1.0 - _BLOCKS or not is_flick:
        widest = continuous.ON_THE_DIE if is_flick else 1.0
        target[Component.AIM] = rng.between(stream, -widest, widest)
        target[Component.POWER] = rng.between(stream, -1.0, 1.0)
    else:
        _block(stream, root, disk, target)
    if root.stage == Stage.POWER:  # spin is a finishing touch, once the aim is settled
        target[Component.SPIN] = rng.below(stream, 3) - 1


@kernel
def add_moves(candidates: Record, root: Record, simulations: int) -> None:
    """The heuristic's move, waiting, the heuristic's move with each other disk, then new ideas."""
    squad, target = scratch(_SQUAD), scratch(continuous.WHOLE).values
    action = heuristic.choose(root, candidates, target)
    if root.phase == Phase.SET_UP:
        append_action(add_blank(candidates), action)
        copy(candidates.moves[0].vector[: len(target)], target)
        return
    _add(candidates, root, target)
    if may_wait(root):
        target[Component.WAIT] = 1.0
        _add(candidates, root, target)
    _ask_heuristic(candidates, root, squad)
    for index in range(SQUAD):
        if squad.weights[index] > 0.0:
            _add(candidates, root, squad.usual[index])
    for _ in range(min(simulations // _SIMULATIONS_A_MOVE, MAX_MOVES) - candidates.count):
        _sample_move(candidates, root, squad, target)
        _add(candidates, root, target)
