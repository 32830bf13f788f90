"""Repeat a match's last shot, to get the events that play does not keep."""

import numpy as np

from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Record
from touchline.envs.core.compiled.memory import copy
from touchline.envs.fito_football.physics.scene import LOG, SCENE
from touchline.envs.fito_football.physics.simulate import flick
from touchline.envs.fito_football.rules.keeper import take_up
from touchline.envs.fito_football.state import RECORD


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
