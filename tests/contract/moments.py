"""Games stopped at every kind of decision, and ways to compare them."""

import functools
from collections import Counter

import numpy as np

from tests.play import random_action


def _kinds(batch, step):
    """A number for each game that tells its phase and which groups of actions are open."""
    records, game = batch.records, batch.game
    kinds = np.zeros(len(records), dtype=np.int64)
    if not game.vector:
        starts = [getattr(game.actions, group.name) for group in game.actions.groups]
        kinds = np.maximum.reduceat(step.action_mask, starts, axis=1) @ 2 ** np.arange(len(starts))
    return kinds * 128 + records["phase"] if "phase" in records.dtype.names else kinds


@functools.cache
def _moments(table):
    batch, found, seen = table.batch(256, seed=100), [], Counter()
    step = batch.reset()
    for turn in range(800):
        kinds, firsts = np.unique(_kinds(batch, step), return_index=True)
        for kind, index in zip(kinds.tolist(), firsts.tolist(), strict=True):
            # Each kind when it first comes up, and again later, when seats know more.
            if seen[kind] < 1 + (turn >= 150):
                seen[kind] += 1
                found.append(batch.env(index))
        step = batch.step(batch.sample())
    return found + [batch.env(index) for index in range(8)]


def moments(table):
    return [env.clone() for env in _moments(table)]


def seen_by(env, agent):
    """Everything but the picture that an agent is shown, in a form that `==` compares."""
    observed = env.observe(agent)
    arrays = observed if isinstance(observed, dict) else {"observation": observed}
    seen = {key: array.tobytes() for key, array in arrays.items()}
    return {**seen, "info": dict(env.infos[agent]), "text": env.describe(agent)}


def snapshot(env):
    views = [seen_by(env, agent) for agent in env.agents]
    return env.agent_selection, views, env.position(), env.state().tobytes()


def future(env, decisions=40):
    """What follows from a fixed run of random actions. It moves `env` on."""
    rng, trace = np.random.default_rng(0), []
    while len(trace) < decisions and not env.over:
        env.step(random_action(env, rng))
        trace.append((env.agent_selection, dict(env.rewards)))
    return trace, snapshot(env)
