"""The keeper and its barrier (F23), and the disks that the rules move once all rest (F19, F24)."""

import numpy as np

from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.physics.bounds import crossing
from touchline.envs.fito_football.pitch import DISKS, HALF_LENGTH, SMALL_AREA_MIDDLE
from touchline.envs.fito_football.rules.spots import Zone, put_near
from touchline.envs.fito_football.state import defender_at, facing


@kernel
def return_to_goal(state: State, team: int) -> None:
    """The keeper and its barrier become one fixed obstacle (F23)."""
    scene, keeper, barrier = state.scene, pitch.keeper_of(team), pitch.barrier_of(team)
    scene.x[keeper], scene.y[keeper] = -facing(state, team) * SMALL_AREA_MIDDLE, 0.0
    scene.x[barrier], scene.y[barrier] = -facing(state, team) * HALF_LENGTH, 0.0
    scene.present = scene.present & ~(1 << keeper) | 1 << barrier


@inline_kernel
def take_up(state: State, disk: int) -> None:
    """Make `disk` the chosen one. A keeper in goal comes out, and its barrier goes (F23)."""
    scene = state.scene
    state.chosen = disk
    if not scene.present >> disk & 1:
        scene.present &= ~(1 << pitch.barrier_of(pitch.team_of(disk)))
        put_near(scene, disk, scene.x[disk], scene.y[disk], scene.present, Zone.WHOLE_PITCH)


@inline_kernel
def is_keeper_at_home(state: State, disk: int, x: float, y: float) -> bool:
    """Whether `disk`, at (x, y), is a keeper inside its own small area."""
    return pitch.in_small_area(x, y) and disk == pitch.keeper_of(defender_at(state, x))


@kernel
def _bring_back(state: State, log: Record, disk: int, obstacles: int) -> None:
    """Back to the line (F19), then back in goal (F23) or out of the small area (F24)."""
    scene = state.scene
    x, y = scene.x[disk], scene.y[disk]
    if pitch.wholly_outside(x, y, np.float64(scene.radius[disk])):
        _, x, y = crossing(scene, log, disk)
    if is_keeper_at_home(state, disk, x, y):
        return_to_goal(state, pitch.team_of(disk))
    else:
        put_near(scene, disk, x, y, obstacles, Zone.FIELD)


@inline_kernel
def tidy_disks(state: State, log: Record) -> None:
    """Move each disk that rests off the pitch or in a small area."""
    scene, strays = state.scene, 0
    moved = (log.moved | pitch.set_of(state.offender)) & DISKS
    while moved:
        disk, moved = lowest(moved), without_lowest(moved)
        x, y = scene.x[disk], scene.y[disk]
        outside = pitch.wholly_outside(x, y, np.float64(scene.radius[disk]))
        strays |= (outside | pitch.in_small_area(x, y)) << disk
    while strays:
        disk, strays = lowest(strays), without_lowest(strays)
        _bring_back(state, log, disk, ~strays)
