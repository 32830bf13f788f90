"""Set positions for the rule tests. In the first half `player_0` attacks the goal at x = 80."""

import math

import numpy as np

from tests.play import start
from touchline.envs import fito_football_v0

TOUCH = 2.25 + 0.56
"""From a disk's centre to the centre of a die that it touches."""


def position(die, home=None, away=None, **rest):
    """`home` and `away` place disks of `player_0` and `player_1`; the others are out of the way."""

    def team(end, disks):
        parked = {number: (end * (5 * number), -45) for number in range(2, 12)}
        return {"disks": parked | (disks or {})}

    return {"die": die, "player_0": team(-1, home), "player_1": team(1, away), **rest}


def table(die, home=None, away=None, options=None, seed=0, **rest):
    """An env at that position, without noise."""
    options = {"noise": 0, "first_player": 0, **(options or {})}
    return start(fito_football_v0, position(die, home, away, **rest), seed, **options)


def new_match(seed=0, **options):
    return start(fito_football_v0, seed=seed, **options)


def turn(env):
    """Who is to do what, such as `("player_1", "corner")`."""
    return env.agent_selection, env.position()["phase"]


def die(env):
    return tuple(env.position()["die"])


def disk(env, team, number):
    spot = env.position()[f"player_{team}"]["disks"][str(number)]
    return spot if isinstance(spot, str) else tuple(spot)


def score(env):
    return tuple(env.position()["score"])


def clock(env):
    return env.position()["clock"]


def gap_to_die(env, team, number):
    return math.dist(die(env), disk(env, team, number)) - TOUCH


def bearings(*degrees):
    return {f"bearing {angle % 360}" for angle in np.hstack(degrees)}
