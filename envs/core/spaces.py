"""A game's Gymnasium spaces."""

from typing import Any

import numpy as np
from gymnasium import spaces

from touchline.envs.core.game import AnyGame


def view_space(game: AnyGame) -> spaces.Box:
    low, high = game.layout.bounds(game.seats)
    return spaces.Box(low, high, dtype=game.layout.dtype.type)


def observation_space(game: AnyGame) -> spaces.Space[Any]:
    """The view and the mask; the view alone with continuous actions, which have no mask."""
    if game.vector:
        return view_space(game)
    mask = spaces.Box(0, 1, (game.actions.total,), dtype=np.int8)
    return spaces.Dict({"observation": view_space(game), "action_mask": mask})


def action_space(game: AnyGame) -> spaces.Space[Any]:
    if game.vector:
        return spaces.Box(-1.0, 1.0, (len(game.vector),), dtype=np.float32)
    return spaces.Discrete(game.actions.total)


def state_space(game: AnyGame) -> spaces.Box:
    """Every seat's view, the seat to act (one-hot), then the game's secrets."""
    low, high = (np.tile(bound, game.seats) for bound in game.layout.bounds(game.seats))
    secrets = game.num_secrets
    low = np.concatenate([low, np.zeros(game.seats + secrets)], dtype=np.float32)
    high = np.concatenate([high, np.ones(game.seats), np.full(secrets, 255)], dtype=np.float32)
    return spaces.Box(low, high, dtype=np.float32)
