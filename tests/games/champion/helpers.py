"""Setting up a Champion table and reading it back."""

from tests.play import legal, start
from touchline.envs import champion_v0

DRAWS = {"draw A", "draw B"}


def table(*hands, options=None, seed=0, **position):
    """One seat for each hand (at least two). A hand is card names joined by commas, or `None`."""
    lists = [hand and hand.split(", ") for hand in hands]
    options = {"players": max(2, len(hands)), **(options or {})}
    return start(champion_v0, {"hands": lists, **position}, seed, **options)


def playable(env):
    return {move.removeprefix("play ") for move in legal(env) if move.startswith("play ")}


def hand(env, seat):
    return set(env.position()["hands"][seat])


def stage(env):
    """Whose decision it is, and in which phase."""
    position = env.position()
    return int(position["to_act"].removeprefix("player_")), position["phase"]


def told(env, sentence):
    return sentence in env.describe()
