"""Short ways to set up and read a game of Booked!"""

import numpy as np

from tests.play import start
from touchline.envs import booked_v0

SEVEN = [
    f"Germany {player}" for player in ("GK 8", "DEF 9", "DEF 8", "MID 9", "MID 8", "FWD 9", "FWD 8")
]
KEEPER, STRIKER = SEVEN[0], SEVEN[-1]
TRANSFER = "Player Transfer"


def manager(*hand, **rest):
    return {"hand": list(hand), **rest}


def game(*managers, options=None, **position):
    """A game with these managers. Unless given, Spain FWD 6 is the one discard."""
    position = {"managers": managers, "discards": ["Spain FWD 6"], **position}
    return start(booked_v0, position, players=len(managers), **(options or {}))


def cards(env, seat, place):
    return env.position()["managers"][seat][place]


def pile(env, name):
    return env.position()[name]


def stack(env):
    return [pending["move"] for pending in pile(env, "stack")]


def turn(env):
    """The seat on turn and its actions left."""
    position = env.position()
    return env.possible_agents.index(position["turn"]), position["actions_left"]


def asked(env):
    return env.possible_agents.index(env.agent_selection)


def rewards(env):
    return list(env.rewards.values())


def idle(game):
    """The actions that drag a game out, as a mask."""
    starts = ("discard", "draw from discards", "pass", "end turn")
    return np.array([name.startswith(starts) for name in game.action_names])
