"""Disks that slide, spin, collide and chip, simulated from event to event."""

from touchline.envs.fito_football.physics.batch import Flicked, flick_scenes, make_scenes
from touchline.envs.fito_football.physics.frames import poses
from touchline.envs.fito_football.physics.scene import FIXED, Kind

__all__ = ["FIXED", "Flicked", "Kind", "flick_scenes", "make_scenes", "poses"]
