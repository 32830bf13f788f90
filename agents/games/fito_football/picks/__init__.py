"""Fito Football's continuous flicks as picks: first the disk, then its aim, power and spin."""

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import Picks
from touchline.agents.games.fito_football.heuristic.discretize import middle_of_band
from touchline.agents.games.fito_football.picks import flicks
from touchline.envs.core.compiled.layout import View
from touchline.envs.fito_football.actions import ACTIONS, CUTS_A_SIDE
from touchline.envs.fito_football.pitch import SQUAD
from touchline.envs.fito_football.rules.continuous import COMPONENTS, Component
from touchline.envs.fito_football.rules.formations import FREE_SET_UP
from touchline.envs.fito_football.state import Phase, Stage

_FLICK, _BEARING = ACTIONS.cut + CUTS_A_SIDE, ACTIONS.bearing
_SCALES = {Component.AIM: 0.4, Component.POWER: 0.8, Component.SPIN: 0.8}


def _ranges() -> NDArray[np.float32]:
    anchors, scales = ranges = np.zeros((2, ACTIONS.total, len(COMPONENTS)), np.float32)
    for first, count in (ACTIONS.formation, FREE_SET_UP + 1), (ACTIONS.disk, SQUAD):
        anchors[first : first + count, Component.DISK] = [
            middle_of_band(index, count) for index in range(count)
        ]
    scales[ACTIONS.column :, list(_SCALES)] = list(_SCALES.values())
    scales[_BEARING, Component.AIM] = 1
    return ranges.swapaxes(0, 1)


def _mask(view: View) -> NDArray[np.bool_]:
    """A pick for each preset formation or each disk, and otherwise just one."""
    stage, mask = view["stage"], np.zeros((len(view["stage"]), ACTIONS.total), bool)
    mask[:, ACTIONS.formation : ACTIONS.formation + FREE_SET_UP] = stage[:, [Stage.FORMATION]]
    mask[:, ACTIONS.disk : ACTIONS.disk + SQUAD] = view["choosable"]
    is_thrown = view["phase"][:, [Phase.THROW_IN, Phase.GOAL_KICK]].any(axis=1)
    mask[:, _FLICK] = stage[:, Stage.AIM :].any(axis=1) & ~is_thrown
    mask[:, _BEARING] = ~mask.any(axis=1)
    return mask


PICKS = Picks(_mask, _ranges(), {"flicks_v0": flicks})
