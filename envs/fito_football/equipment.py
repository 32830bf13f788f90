"""Write the options into a record: the pieces (F2) and the coefficients (F3 to F6)."""

import itertools
import math

from touchline.envs.core.compiled.jit import Record, State
from touchline.envs.fito_football.config import Config
from touchline.envs.fito_football.physics.scene import FIXED, UPRIGHT
from touchline.envs.fito_football.pitch import (
    DIE,
    FIRST_POST,
    HALF_GOAL,
    HALF_LENGTH,
    HALF_WIDTH,
    barrier_of,
    keeper_of,
)


def configure(state: State, config: Config) -> None:
    physics, scene = config.physics, state.scene
    state.continuous = config.actions == "continuous"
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
    scene.left, scene.right = -HALF_LENGTH, HALF_LENGTH
    scene.bottom, scene.top = -HALF_WIDTH, HALF_WIDTH
    scene.noisy = scene.bounded = scene.liftable = 1 << DIE
    _lay_out_pieces(scene, config)


def _lay_out_pieces(scene: Record, config: Config) -> None:
    def shape(body: int, width: float, height: float, mass: float, bevel: float = UPRIGHT) -> None:
        scene.radius[body], scene.height[body] = width / 2, height
        scene.mass[body], scene.bevel[body] = mass, bevel

    kit = config.equipment
    for team, squad in enumerate((config.squad_0, config.squad_1)):
        for body, disk in enumerate(squad.disks(), keeper_of(team)):
            shape(body, *disk)
        shape(barrier_of(team), kit.barrier_width, kit.barrier_height, FIXED)
    shape(DIE, 2 * kit.die_radius, kit.die_height, kit.die_mass)
    for post, (end, side) in enumerate(itertools.product((-1, 1), repeat=2), FIRST_POST):
        shape(post, 2 * kit.post_radius, kit.bar_height, FIXED)
        scene.x[post], scene.y[post] = end * HALF_LENGTH, side * (HALF_GOAL + kit.post_radius)
