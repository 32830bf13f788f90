"""Whole games through other libraries' PettingZoo wrappers, played again in the plain env."""

from typing import Any, NamedTuple

import numpy as np
import pytest
import torch
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv as RLlibEnv
from tianshou.env import PettingZooEnv as TianshouEnv
from torchrl.envs import PettingZooWrapper
from torchrl.envs.utils import check_env_specs

from tests.test_docs import ROOT, code_blocks
from touchline.envs import booked_v0, card_battler_v0, champion_v0, fito_football_v0

GAMES = (card_battler_v0, champion_v0, booked_v0, fito_football_v0)
TABLES = [
    *((module, {}) for module in GAMES),
    (card_battler_v0, {"players": 4, "reward": "score"}),
    (champion_v0, {"players": 3, "rounds_to_win": 1, "reward": "score"}),
    (booked_v0, {"players": 4, "reward": "score"}),
    (fito_football_v0, {"actions": "continuous"}),
    (booked_v0, {"players": 3, "max_steps": 30, "reward": "score"}),
]
pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested using")


class Decision(NamedTuple):
    agent: str
    view: Any
    mask: Any  # None with continuous actions
    action: Any


class Played(NamedTuple):
    """A game as a wrapper reported it."""

    decisions: list[Decision]
    returns: list[float]
    terminated: bool
    truncated: bool


def through_torchrl(plain, seed):
    torch.manual_seed(seed)
    env = PettingZooWrapper(plain, use_mask=True)
    steps = env.rollout(10_000, auto_reset=False, tensordict=env.reset(seed=seed))
    decisions = []
    for step in steps:
        (agent,) = (agent for agent in plain.possible_agents if step[agent, "mask"])
        own = step[agent][0]
        if plain.game.vector:
            view, mask = own["observation"], None
        else:
            view, mask = own["observation", "observation"], own["action_mask"].numpy()
        decisions.append(Decision(agent, view.numpy(), mask, own["action"].numpy()))
    returns = [steps["next", agent, "reward"].sum().item() for agent in plain.possible_agents]
    ends = (bool(steps["next", key][-1]) for key in ("terminated", "truncated"))
    return Played(decisions, returns, *ends)


def some_action(space, mask):
    return space.sample() if mask is None else space.sample(np.array(mask, dtype=np.int8))


def through_tianshou(plain, seed):
    env, decisions = TianshouEnv(plain), []
    env.action_space.seed(seed)
    (seen, _), returns, ends = env.reset(seed=seed), np.zeros(len(env.agents)), ()
    while not any(ends):
        action = some_action(env.action_space, seen.get("mask"))
        decisions.append(Decision(seen["agent_id"], seen["obs"], seen.get("mask"), action))
        seen, rewards, *ends, _ = env.step(action)
        returns += rewards
    return Played(decisions, returns.tolist(), *ends)


def through_rllib(plain, seed):
    env, decisions = RLlibEnv(plain), []
    env.action_space.seed(seed)
    observations, _ = env.reset(seed=seed)
    returns, ends = dict.fromkeys(plain.possible_agents, 0.0), ()
    while not any(ends):
        ((agent, seen),) = observations.items()
        assert seen in env.observation_space[agent]
        view, mask = view_and_mask(seen)
        decisions.append(Decision(agent, view, mask, some_action(env.action_space[agent], mask)))
        observations, rewards, terminated, truncated, _ = env.step({agent: decisions[-1].action})
        for paid, reward in rewards.items():
            returns[paid] += reward
        ends = terminated["__all__"], truncated["__all__"]
    assert list(observations) == plain.possible_agents
    return Played(decisions, list(returns.values()), *ends)


def view_and_mask(seen):
    return (seen["observation"], seen["action_mask"]) if isinstance(seen, dict) else (seen, None)


def assert_the_plain_env_agrees(played, env, seed):
    env.reset(seed=seed)
    returns = np.zeros(env.num_agents)
    for decision in played.decisions:
        view, mask = view_and_mask(env.observe(env.agent_selection))
        assert decision.agent == env.agent_selection
        assert np.array_equal(decision.view, view)
        assert np.array_equal(decision.mask, mask)
        env.step(decision.action)  # it raises on an illegal one
        returns += list(env.rewards.values())
    assert env.over
    assert played.returns == pytest.approx(returns.tolist(), abs=1e-4)


@pytest.mark.parametrize("through", [through_torchrl, through_tianshou, through_rllib])
@pytest.mark.parametrize(
    ("module", "options"), TABLES, ids=[f"{m.GAME.name}{options}" for m, options in TABLES]
)
def test_a_wrapper_plays_the_games_that_the_plain_env_does(through, module, options):
    cut_short = "max_steps" in options
    for seed in range(20):  # until one pays something: random play often draws
        played = through(module.env(**options), seed)
        assert_the_plain_env_agrees(played, module.env(**options), seed)
        assert (played.terminated, played.truncated) == (not cut_short, cut_short)
        if any(played.returns):
            return
    pytest.fail("no game paid a reward")


@pytest.mark.parametrize("module", GAMES, ids=lambda module: module.GAME.name)
def test_torchrls_own_check_passes(module):
    check_env_specs(PettingZooWrapper(module.env(), use_mask=True, return_state=True))


@pytest.mark.parametrize(
    "recipe", code_blocks(ROOT / "docs/guides/frameworks.md"), ids=lambda _: ""
)
def test_a_recipe_runs(recipe):
    exec(recipe, {})
