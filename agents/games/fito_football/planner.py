"""Fito Football's shot planner: a race between whole moves, with the noise of a real hand.

Moves are thought up as vectors of the continuous form. The discrete form races the nearest that it
can spell, plays the winner's first action, and plans afresh within that choice at the next stage.
"""

import math

import numpy as np

from touchline.agents import heuristic
from touchline.agents.game_agents import SearchSettings
from touchline.agents.games.fito_football.heuristic.geometry import direction, full_run
from touchline.agents.games.fito_football.heuristic.spelling import (
    bearing_action,
    cut_step,
    is_placing,
    middle_of_band,
    power_step,
)
from touchline.agents.search.sequential_halving import MAX_MOVES, RACE, winner
from touchline.envs.core.compiled import bits, rng, rules, transition
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.transition import Command
from touchline.envs.fito_football.actions import ACTIONS, CUTS_A_SIDE, POWERS
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, SQUAD, body_of
from touchline.envs.fito_football.rules.continuous import (
    COMPONENTS,
    ON_THE_DIE,
    WAIT_ABOVE,
    Component,
    flick_direction,
)
from touchline.envs.fito_football.rules.shots import line_to_die
from touchline.envs.fito_football.rules.turn import choosable_disks, choose_disk, may_wait
from touchline.envs.fito_football.state import RECORD, Phase, Stage, facing, has_placed_taker

_VECTOR = np.dtype([("values", "f4", (len(COMPONENTS),))])
_SQUAD = np.dtype(
    [
        ("usual", "f4", (SQUAD, len(COMPONENTS))),  # the heuristic's move with each disk
        ("weights", "f8", (SQUAD,)),  # how often each disk is tried
    ],
    align=True,
)
_SIMULATIONS_A_MOVE = 4  # sets how many moves are thought up
_VARIATIONS, _BLOCKS = 0.4, 0.15  # their shares of those moves
_AIM_SPREAD, _POWER_SPREAD = 0.1, 0.3  # of a variation, in the vector's units
_NEAR = 15.0  # cm from the die; beyond it, disks are tried less and less
_BLOCK_NEAREST, _BLOCK_FURTHEST = 4.0, 30.0  # cm from the die


@kernel
def _between(stream: Record, low: float, high: float) -> float:
    return low + (high - low) * rng.uniform(stream)


@kernel
def _nearest_action(state: State, wish: Array) -> int:
    """The legal action of this stage that is most like the vector."""
    aim, spin = np.float64(wish[Component.AIM]), wish[Component.SPIN]
    if wish[Component.WAIT] > WAIT_ABOVE:
        return int(ACTIONS.wait)
    if state.stage == Stage.DISK:
        return int(ACTIONS.disk + int(0.5 * (wish[Component.DISK] + 1.0) * SQUAD))
    if state.stage == Stage.POWER:
        step = power_step(0.5 * (wish[Component.POWER] + 1.0))
        kind = 0 if state.chosen == DIE or abs(spin) < 0.5 else 1 if spin > 0.0 else 2
        return int(ACTIONS.power + kind * POWERS + step - 1)
    if state.stage == Stage.PLACE or state.chosen == DIE:
        ahead, angle = facing(state, state.seat), math.pi * aim
        return bearing_action(state, ahead * math.cos(angle), ahead * math.sin(angle))
    if abs(aim) <= ON_THE_DIE:
        cut = cut_step(aim / ON_THE_DIE)
        return int(ACTIONS.cut + CUTS_A_SIDE - min(max(cut, -CUTS_A_SIDE), CUTS_A_SIDE))
    ux, uy = flick_direction(state, aim)
    return bearing_action(state, ux, uy)


@kernel
def _spell(race: Record, world: Record, wish: Array, move: Record) -> None:
    """The discrete actions up to the end of the move. The favourite's are the heuristic's own."""
    state = scratch(RECORD)
    copy(state, world)
    while True:
        action = _nearest_action(state, wish) if race.count else heuristic.choose(state, race, wish)
        move.actions[move.length] = action
        move.length += 1
        if action == ACTIONS.wait or state.stage == Stage.POWER or state.stage == Stage.PLACE:
            return
        rules.apply(state, action)
        transition.refresh_legal(state)


@kernel
def _is_new(race: Record, move: Record) -> bool:
    for index in range(race.count):
        other = race.moves[index].actions
        if (other[0], other[1], other[2]) == (move.actions[0], move.actions[1], move.actions[2]):
            return False
    return True


@kernel
def _enter(race: Record, world: Record, wish: Array) -> None:
    move = race.moves[race.count]
    clear(move)
    for index in range(len(wish)):
        move.vector[index] = wish[index] = min(max(wish[index], -1.0), 1.0)
    if world.continuous:
        move.actions[0], move.length = Command.VECTOR, 1
    else:
        _spell(race, world, wish, move)
    race.count += world.continuous or _is_new(race, move)


@kernel
def _survey(race: Record, world: Record, squad: Record) -> None:
    """Ask the heuristic about each disk that may still be chosen. A throw goes in the first row."""
    state, scene = scratch(RECORD), world.scene
    choosing = world.stage == Stage.DISK
    disks = choosable_disks(world) if choosing else 1
    clear(squad)
    while disks:
        index, disks = bits.lowest(disks), bits.without_lowest(disks)
        copy(state, world)
        state.continuous = True
        if choosing:
            choose_disk(state, index + 1)
        heuristic.choose(state, race, squad.usual[index])
        squad.usual[index, Component.DISK] = middle_of_band(index, SQUAD)
        dx, dy = scene.x[state.chosen] - scene.x[DIE], scene.y[state.chosen] - scene.y[DIE]
        distance = 0.0 if has_placed_taker(world.phase) else dx * dx + dy * dy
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
def _block(stream: Record, world: Record, disk: int, wish: Array) -> None:
    """Slide the disk past the die, to a spot between it and the team's own goal."""
    scene, gap = world.scene, _between(stream, _BLOCK_NEAREST, _BLOCK_FURTHEST)
    gx, gy, _ = direction(-facing(world, world.seat) * HALF_LENGTH - scene.x[DIE], -scene.y[DIE])
    x, y = scene.x[DIE] + gap * gx, scene.y[DIE] + gap * gy
    bx, by, length = direction(x - scene.x[disk], y - scene.y[disk])
    ux, uy, widest = line_to_die(scene, disk)
    angle, grazing = math.atan2(ux * by - uy * bx, ux * bx + uy * by), math.asin(widest)
    beyond = max(abs(angle) - grazing, 0.0) / (math.pi - grazing)
    wish[Component.AIM] = math.copysign(ON_THE_DIE + (1.0 - ON_THE_DIE) * beyond, angle)
    wish[Component.POWER] = 2.0 * math.sqrt(length / full_run(world, disk)) - 1.0


@kernel
def _think_up(stream: Record, world: Record, squad: Record, wish: Array) -> None:
    """A variation on the heuristic's move with some disk, a wholly new move, or a block."""
    index, kind = _draw_disk(stream, squad), rng.uniform(stream)
    disk = body_of(world.seat, index + 1) if world.stage == Stage.DISK else int(world.chosen)
    is_flick = not is_placing(world) and disk != DIE
    copy(wish, squad.usual[index])
    if kind < _VARIATIONS:
        aim, power = rng.normal_pair(stream)
        wish[Component.AIM] += _AIM_SPREAD * aim
        wish[Component.POWER] += _POWER_SPREAD * power
    elif kind < 1.0 - _BLOCKS or not is_flick:
        widest = ON_THE_DIE if is_flick else 1.0
        wish[Component.AIM] = _between(stream, -widest, widest)
        wish[Component.POWER] = _between(stream, -1.0, 1.0)
    else:
        _block(stream, world, disk, wish)
    if world.stage == Stage.POWER:  # spin is a finishing touch, once the aim is settled
        wish[Component.SPIN] = rng.below(stream, 3) - 1


@kernel
def _enter_moves(race: Record, world: Record, tries: int, wish: Array) -> None:
    """The heuristic's move, waiting, the heuristic's move with each other disk, then new ideas."""
    squad, race.count = scratch(_SQUAD), 0
    heuristic.choose(world, race, wish)
    _enter(race, world, wish)
    if may_wait(world):
        wish[Component.WAIT] = 1.0
        _enter(race, world, wish)
    _survey(race, world, squad)
    for index in range(SQUAD):
        if squad.weights[index] > 0.0:
            _enter(race, world, squad.usual[index])
    for _ in range(min(tries, MAX_MOVES) - race.count):
        _think_up(race, world, squad, wish)
        _enter(race, world, wish)


def decide(
    worlds: Array, seed: Array, settings: SearchSettings, spares: Array, vector: Array
) -> int:
    """The action for the team to act in `worlds[0]`; or `Command.VECTOR`, with `vector` filled."""
    race, world, wish = scratch(RACE), scratch(RECORD), scratch(_VECTOR).values
    race.rng = seed
    copy(world, worlds[0])
    if world.phase == Phase.SET_UP:  # a flick or two say nothing about a formation
        action = heuristic.choose(world, race, wish)
        copy(vector, wish)
        return action
    _enter_moves(race, world, settings.simulations // _SIMULATIONS_A_MOVE, wish)
    world.continuous = True  # in the playouts, the heuristic then plans a flick once, not thrice
    best = winner(race, world, settings, spares, wish)
    copy(vector, best.vector)
    return int(best.actions[0])
