"""Helpers for tests that set up a position and play named moves."""

import numpy as np


def start(module, position=None, seed=0, **options):
    """An env of the entry module, reset to `position` or to a new game."""
    env = module.env(**options)
    env.reset(seed=seed, options=None if position is None else {"position": position})
    return env


def play(env, *moves):
    for move in moves:
        env.step(env.parse_action(move))
    return env


def legal_actions(env):
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"])


def legal(env):
    """The names of the legal moves."""
    return {env.action_name(action) for action in legal_actions(env)}


def view(env, agent=None):
    """The decoded observation of `agent`, or of the agent to act."""
    return env.decode(env.observe(agent or env.agent_selection))


def random_action(env, rng):
    if env.game.vector:
        return rng.uniform(-1, 1, len(env.game.vector)).astype(np.float32)
    actions = legal_actions(env)
    return int(actions[rng.integers(len(actions))])


def play_randomly(env, rng, decisions=10**9):
    """Play until the game ends or `decisions` are made; returns the actions."""
    actions = []
    while len(actions) < decisions and not env.over:
        actions.append(random_action(env, rng))
        env.step(actions[-1])
    return actions
