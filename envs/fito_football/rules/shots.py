"""From an aim, a power and a spin to pieces at rest (F4, F5)."""

import math

import numpy as np

from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel
from touchline.envs.core.compiled.memory import copy
from touchline.envs.core.compiled.rng import normal_pair
from touchline.envs.fito_football.physics.scene import LOG, SCENE
from touchline.envs.fito_football.physics.simulate import flick
from touchline.envs.fito_football.pitch import DIE
from touchline.envs.fito_football.rules.keeper import take_up
from touchline.envs.fito_football.state import RECORD

REFERENCE_MASS = 9.0
"""The mass that full power gives the option `flick_speed`."""


@inline_kernel
def line_to_die(scene: Record, disk: int) -> tuple[float, float, float]:
    """The direction from a disk to the die, and the sine of the widest aim that touches it."""
    dx, dy = scene.x[DIE] - scene.x[disk], scene.y[DIE] - scene.y[disk]
    per_distance = 1.0 / math.sqrt(dx * dx + dy * dy)
    reach = np.float64(scene.radius[disk]) + np.float64(scene.radius[DIE])
    return dx * per_distance, dy * per_distance, min(reach * per_distance, 1.0)


@inline_kernel
def turned(x: float, y: float, cos: float, sin: float) -> tuple[float, float]:
    return x * cos - y * sin, x * sin + y * cos


@inline_kernel
def cut_direction(scene: Record, disk: int, offset: float) -> tuple[float, float]:
    """The aim at the die, from -1 (grazing its right side) to 1 (grazing its left)."""
    ux, uy, widest = line_to_die(scene, disk)
    sin = offset * widest
    return turned(ux, uy, math.sqrt(1.0 - sin * sin), sin)


@inline_kernel
def full_speed(state: State, body: int) -> float:
    """Full power gives every disk the same energy (F4)."""
    if body == DIE:
        return float(state.throw_speed)
    return float(state.flick_speed * math.sqrt(REFERENCE_MASS / state.scene.mass[body]))


@inline_kernel
def _with_error(state: State, speed: float) -> tuple[float, float, float]:
    """The direction and the speed that an imperfect hand gives (F5)."""
    if state.aim_error == 0.0 and state.speed_error == 0.0:
        return state.aim_x, state.aim_y, speed
    sideways, forward = normal_pair(state)
    # A rotation made from the half angle's tangent needs no sine.
    half = 0.5 * state.aim_error * sideways
    tangent = half + half * half * half * (1.0 / 3.0)
    scale = 1.0 / (1.0 + tangent * tangent)
    ux, uy = turned(state.aim_x, state.aim_y, 2.0 * scale - 1.0, 2.0 * tangent * scale)
    return ux, uy, speed * max(1.0 + state.speed_error * forward, 0.0)


@inline_kernel
def shoot(state: State, power: float, spin: float, log: Record) -> None:
    """Flick the chosen disk, or throw the die, along the aim. `spin` is from -1 to 1."""
    body, shot = int(state.chosen), state.last_shot
    ux, uy, speed = _with_error(state, power * full_speed(state, body))
    # A push that is a share s of the radius r off centre spins a uniform disk at 2 s v / r.
    rate = (
        0.0 if body == DIE else 2.0 * spin * state.strike_offset * speed / state.scene.radius[body]
    )
    shot.body, shot.vx, shot.vy, shot.spin, shot.rng = body, speed * ux, speed * uy, rate, state.rng
    flick(state.scene, state, body, shot.vx, shot.vy, rate, log)
    state.flicks += body != DIE
    state.throws += body == DIE
    state.event_caps += log.capped


@entry
def _repeat(states: Array, scenes: Array, logs: Array) -> None:
    before, shot = states[0], states[1].last_shot
    take_up(before, shot.body)  # one vector both brings a keeper out and flicks it
    copy(scenes[0], before.scene)
    flick(before.scene, shot, shot.body, shot.vx, shot.vy, shot.spin, logs[0])


def last_shot(before: Record, after: Record) -> tuple[Record, Record] | None:
    """The scene at the start and the log of the shot between two decisions, if there was one."""
    if before["flicks"] + before["throws"] == after["flicks"] + after["throws"]:
        return None
    scenes, logs = np.zeros(1, dtype=SCENE), np.zeros(1, dtype=LOG)
    _repeat(np.array([before, after], dtype=RECORD), scenes, logs)
    return scenes[0], logs[0]
