"""Games stopped at every kind of decision, and ways to compare them."""

import functools
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.decision_kinds import PHASES, decision_kinds
from touchline.testing.play import random_action
from touchline.testing.tables import Table


@functools.cache
def _moments(table: Table) -> list[tuple[GameEnv, int]]:
    """Envs, each with its kind of decision."""
    batch, found, seen = table.batch(256, seed=100), [], Counter[int]()
    step = batch.reset()
    for turn in range(800):
        kinds, firsts = np.unique(
            decision_kinds(batch.game, batch.records, step.action_mask), return_index=True
        )
        for kind, index in zip(kinds.tolist(), firsts.tolist(), strict=True):
            # Each kind when it first comes up, and again later, when seats know more.
            if seen[kind] < 1 + (turn >= 150):
                seen[kind] += 1
                found.append((batch.env(index), kind))
        step = batch.step(batch.sample())
    kinds = decision_kinds(batch.game, batch.records, step.action_mask).tolist()
    return found + [(batch.env(index), kinds[index]) for index in range(8)]


def moments(table: Table) -> list[GameEnv]:
    """Every kind of decision: a phase, with a set of open groups of actions."""
    return [env.clone() for env, _ in _moments(table)]


def late_moments(table: Table, count: int) -> list[GameEnv]:
    return [env.clone() for env, _ in _moments(table)[-count:]]


def key_moments(table: Table) -> list[GameEnv]:
    """For slow checks: each group of actions in each phase, early and late, but not each set."""
    found, chosen = _moments(table), set(range(len(_moments(table)))[-8:])
    for order in (range(len(found)), reversed(range(len(found) - 8))):
        covered = defaultdict[int, int](int)
        for index in order:
            groups, phase = divmod(found[index][1], PHASES)
            if phase not in covered or groups & ~covered[phase]:
                covered[phase] |= groups
                chosen.add(index)
    return [found[index][0].clone() for index in sorted(chosen)]


def phase_moments(table: Table) -> list[GameEnv]:
    """For the slowest checks: the last moment of each phase."""
    return [env.clone() for env in {kind % PHASES: env for env, kind in _moments(table)}.values()]


def records_of(envs: list[GameEnv]) -> NDArray[Any]:
    rows = [env.records.view(np.uint8) for env in envs]
    return np.concatenate(rows).view(envs[0].records.dtype)


def numbers_seen_by(env: GameEnv, agent: str) -> dict[str, Any]:
    """An agent's observation, mask and info, in a form that `==` compares."""
    observed = env.observe(agent)
    arrays = observed if isinstance(observed, dict) else {"observation": observed}
    return {key: array.tobytes() for key, array in arrays.items()} | {
        "info": dict(env.infos[agent])
    }


def snapshot(env: GameEnv) -> Any:
    """The text is left out: it is made from the views and the position's news."""
    views = [numbers_seen_by(env, agent) for agent in env.agents]
    return env.agent_selection, views, env.position(), env.state().tobytes()


def future(env: GameEnv, decisions: int = 40) -> Any:
    """What follows from a fixed run of random actions. It moves `env` on."""
    rng, trace = np.random.default_rng(0), list[Any]()
    while len(trace) < decisions and not env.over:
        env.step(random_action(env, rng))
        trace.append((env.agent_selection, dict(env.rewards)))
    return trace, snapshot(env)
