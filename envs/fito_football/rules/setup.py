"""The equipment (F2 to F6), set-ups, kick-offs and halves (F7, F8, F11, F12)."""

import itertools
import math

import numpy as np

from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import RANDOM_SEAT, announce, finish
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.config import Config
from touchline.envs.fito_football.physics.scene import FIXED, NOBODY, UPRIGHT
from touchline.envs.fito_football.rules.formations import FORMATION_SPOTS, FREE_SET_UP
from touchline.envs.fito_football.rules.keeper import return_to_goal
from touchline.envs.fito_football.rules.spots import Zone, is_free, put_near
from touchline.envs.fito_football.state import Ending, News, Phase, Stage, begin, facing

_FIRST_OUTFIELD_NUMBER = 2


@kernel
def line_up(state: State) -> None:
    """The keepers in goal, the die on the centre spot, and the disks as set up so far (F11)."""
    scene = state.scene
    scene.present = pitch.POSTS | 1 << pitch.DIE
    scene.x[pitch.DIE], scene.y[pitch.DIE] = 0.0, 0.0
    for team in range(2):
        return_to_goal(state, team)
        first = pitch.body_of(team, _FIRST_OUTFIELD_NUMBER)
        scene.present |= (1 << int(state.placed[team])) - 1 << first
        for index in range(pitch.OUTFIELD):
            scene.x[first + index] = facing(state, team) * state.set_up_x[team, index]
            # Adding zero keeps -0.0 out of positions.
            scene.y[first + index] = facing(state, team) * state.set_up_y[team, index] + 0.0


@kernel
def _ask_for_set_up(state: State, team: int, stage: int) -> None:
    begin(state, Phase.SET_UP, team)
    state.stage = stage


@kernel
def start_half(state: State, half: int) -> None:
    """`player_0` sets up first in the first half, and `player_1` in the second (F7)."""
    state.half, state.clock = half, 0.0
    clear(state.placed)
    clear(state.set_up_x)
    clear(state.set_up_y)
    line_up(state)
    _ask_for_set_up(state, half, Stage.FORMATION)


@kernel
def kick_off(state: State, team: int) -> None:
    line_up(state)
    begin(state, Phase.KICK_OFF, team)
    announce(state, News.KICK_OFF, team, 0, 0)


@kernel
def _roll_for_kick_off(state: State) -> int:
    """The higher roll kicks off, and ties roll again (F8)."""
    while True:
        first, second = 1 + rng.below(state, 6), 1 + rng.below(state, 6)
        if first != second:
            team = int(second > first)
            announce(state, News.ROLL, team, max(first, second), min(first, second))
            return team


@kernel
def _finish_set_up(state: State) -> None:
    other = 1 - state.seat
    if state.placed[other] < pitch.OUTFIELD:
        line_up(state)
        _ask_for_set_up(state, other, Stage.FORMATION)
        return
    if state.opener == NOBODY:
        rolled = state.first_player == RANDOM_SEAT
        state.opener = _roll_for_kick_off(state) if rolled else state.first_player
    kick_off(state, state.opener ^ state.half)


@kernel
def choose_formation(state: State, formation: int) -> None:
    team = state.seat
    announce(state, News.FORMATION, team, formation, 0)
    if formation == FREE_SET_UP:
        state.stage = Stage.COLUMN
        return
    for index in range(pitch.OUTFIELD):
        state.set_up_x[team, index] = FORMATION_SPOTS[formation, index, 0]
        state.set_up_y[team, index] = FORMATION_SPOTS[formation, index, 1]
    state.placed[team] = pitch.OUTFIELD
    _finish_set_up(state)


@inline_kernel
def next_to_set_up(state: State) -> int:
    return pitch.body_of(state.seat, _FIRST_OUTFIELD_NUMBER + state.placed[state.seat])


@inline_kernel
def _own_half(state: State) -> int:
    return Zone.LEFT_HALF if facing(state, state.seat) > 0.0 else Zone.RIGHT_HALF


@kernel
def may_set_up_at(state: State, x: float, y: float) -> bool:
    """In its own half, out of the small area, and clear of the other pieces (F7)."""
    scene, ahead = state.scene, facing(state, state.seat)
    radius = np.float64(scene.radius[next_to_set_up(state)])
    return is_free(scene, ahead * x, ahead * y, radius, scene.present, _own_half(state))


@kernel
def set_up_disk(state: State, x: float, y: float) -> None:
    """Put the next disk on the free legal spot nearest to (x, y), as its team sees the pitch."""
    scene, team, disk = state.scene, state.seat, next_to_set_up(state)
    ahead = facing(state, team)
    # Set-ups are kept in single precision; rounding first keeps a spot that is found free, free.
    x, y = np.float64(np.float32(x)), np.float64(np.float32(y))
    put_near(scene, disk, ahead * x, ahead * y, scene.present, _own_half(state))
    index = state.placed[team]
    state.set_up_x[team, index] = ahead * scene.x[disk]
    state.set_up_y[team, index] = ahead * scene.y[disk]
    state.placed[team] += 1
    line_up(state)
    announce(state, News.PLACE, team, _FIRST_OUTFIELD_NUMBER + index, 0)
    if state.placed[team] == pitch.OUTFIELD:
        _finish_set_up(state)
    else:
        _ask_for_set_up(state, team, Stage.COLUMN)


@kernel
def end_half(state: State) -> None:
    """Any restart is lost. The team with more goals wins, and a draw stands (F12)."""
    if state.half == 0:
        announce(state, News.HALF_TIME, 0, 0, 0)
        start_half(state, 1)
    else:
        lead = state.goals[0] - state.goals[1]
        finish(state, int(lead > 0) | int(lead < 0) << 1, Ending.FULL_TIME)


@kernel
def reset(state: State) -> None:
    clear(state.goals)
    state.opener = NOBODY
    start_half(state, 0)


def configure(state: State, config: Config) -> None:
    """Write the options into a record: the pieces (F2) and the coefficients (F3 to F6)."""
    physics, scene = config.physics, state.scene
    state.continuous = config.actions == "continuous"
    state.lineups = pitch.WHOLE_SQUAD
    state.half_seconds, state.turn_seconds = config.half_seconds, config.turn_seconds
    state.think_seconds = config.think_seconds
    state.flick_speed, state.throw_speed = physics.flick_speed, physics.throw_speed
    state.strike_offset = physics.strike_offset
    state.aim_error = config.noise * math.radians(physics.aim_error)
    state.speed_error = config.noise * physics.speed_error
    scene.bounce_noise = config.noise * math.radians(physics.bounce_error)
    scene.deceleration, scene.spin_decay = physics.deceleration, physics.spin_decay
    scene.restitution, scene.rim_friction = physics.restitution, physics.rim_friction
    scene.gravity = physics.gravity
    scene.left, scene.right = -pitch.HALF_LENGTH, pitch.HALF_LENGTH
    scene.bottom, scene.top = -pitch.HALF_WIDTH, pitch.HALF_WIDTH
    scene.noisy = scene.bounded = scene.liftable = 1 << pitch.DIE
    _lay_out_pieces(scene, config)


def _lay_out_pieces(scene: Record, config: Config) -> None:
    def shape(body: int, width: float, height: float, mass: float, bevel: float = UPRIGHT) -> None:
        scene.radius[body], scene.height[body] = width / 2, height
        scene.mass[body], scene.bevel[body] = mass, bevel

    kit = config.equipment
    for team, squad in enumerate((config.squad_0, config.squad_1)):
        for body, disk in enumerate(squad.disks(), pitch.keeper_of(team)):
            shape(body, *disk)
        shape(pitch.barrier_of(team), kit.barrier_width, kit.barrier_height, FIXED)
    shape(pitch.DIE, 2 * kit.die_radius, kit.die_height, kit.die_mass)
    for post, (end, side) in enumerate(itertools.product((-1, 1), repeat=2), pitch.FIRST_POST):
        shape(post, 2 * kit.post_radius, kit.bar_height, FIXED)
        scene.x[post], scene.y[post] = (
            end * pitch.HALF_LENGTH,
            side * (pitch.HALF_GOAL + kit.post_radius),
        )
