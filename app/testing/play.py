"""Playing an env at random."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.aec import GameEnv


def legal_actions(env: GameEnv) -> NDArray[np.intp]:
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"])


def legal(env: GameEnv) -> set[str]:
    """The names of the legal moves."""
    return {env.action_name(action) for action in legal_actions(env)}


def random_action(env: GameEnv, rng: np.random.Generator) -> Any:
    if env.game.vector:
        return rng.uniform(-1, 1, len(env.game.vector)).astype(np.float32)
    actions = legal_actions(env)
    return int(actions[rng.integers(len(actions))])


def play_randomly(env: GameEnv, rng: np.random.Generator, decisions: int = 10**9) -> list[Any]:
    """Play until the game ends or `decisions` are made; returns the actions."""
    actions: list[Any] = []
    while len(actions) < decisions and not env.over:
        actions.append(random_action(env, rng))
        env.step(actions[-1])
    return actions
