"""The share of a game's drills that baselines and learners pass, as a line of JSON for each.

python -m touchline.benchmarks.learning.drills GAME SECONDS [--drills D ...] [--agents A ...]

Actions are continuous. Each learner has so much processor time on one core, and is scored against
`heuristic`. The stock learners also train against it, and ours against its usual pool.
"""

import argparse
import json
import tempfile
import time
from typing import Any

import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecNormalize

from touchline.agents import load_agent, make_vec_env
from touchline.agents.training import make_plan, train
from touchline.agents.training.evaluation import evaluate
from touchline.agents.views import Agent
from touchline.envs.catalog import find_game
from touchline.envs.core.game import AnyGame

SEED, GAMES, EVALUATION_SEED = 301, 2000, 910_000
OURS = "touchline train"
STOCK: dict[str, tuple[Any, int, dict[str, Any]]] = {
    "PPO": (PPO, 256, {"n_steps": 16, "batch_size": 512, "n_epochs": 4, "learning_rate": 1e-3}),
    "SAC": (SAC, 32, {"gradient_steps": 1, "learning_rate": 1e-3, "learning_starts": 2000}),
}
"""Each algorithm of stable-baselines3, its number of envs, and the settings that are changed."""
NETWORK = {"net_arch": [64, 64]}
AGENTS = ("random", "heuristic", "expert_v0", *STOCK, OURS)
_STEPS_BETWEEN_LOOKS = 4096


def stock_agent(game: AnyGame, name: str, seconds: float, seed: int) -> tuple[Agent, int]:
    """Also gives the steps that it has learned from."""
    algorithm, num_envs, settings = STOCK[name]
    env = VecNormalize(
        make_vec_env(game, num_envs, "heuristic", seed * num_envs), norm_reward=False
    )
    model = algorithm(
        "MlpPolicy", env, policy_kwargs=dict(NETWORK), seed=seed, device="cpu", **settings
    )
    model.set_logger(Logger(None, []))
    model.learn(1)  # compiles
    began = time.process_time()
    while time.process_time() - began < seconds:
        model.learn(_STEPS_BETWEEN_LOOKS, reset_num_timesteps=False)

    def act(views: Any) -> Any:
        return model.predict(env.normalize_obs(views.observation), deterministic=True)[0]

    return act, model.num_timesteps


def own_agent(game: AnyGame, seconds: float, seed: int) -> tuple[Agent, int]:
    plan = make_plan(game, minutes=seconds / 60, seed=seed, evaluation_games=2)
    with tempfile.TemporaryDirectory() as folder:
        steps = train(game, plan, folder, clock=time.process_time).steps
        return load_agent(folder, game), steps


def measured(game: AnyGame, name: str, seconds: float, seed: int) -> dict[str, Any]:
    own = {"drill": game.config.start, "agent": name, "seed": seed, "games": GAMES}
    if name in (*STOCK, OURS):
        agent, steps = (
            own_agent(game, seconds, seed)
            if name == OURS
            else stock_agent(game, name, seconds, seed)
        )
        own |= {"seconds": seconds, "steps": steps}
    else:
        agent = load_agent(name, game)
    heuristic = load_agent("heuristic", game)
    score = evaluate(game, agent, "heuristic", heuristic, GAMES, EVALUATION_SEED + seed).score
    return own | {"passed": score}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("game")
    parser.add_argument("seconds", type=float)
    parser.add_argument("--drills", nargs="+", help="default: all")
    parser.add_argument("--agents", nargs="+", default=AGENTS)
    parser.add_argument("--seed", type=int, default=SEED)
    given = parser.parse_args()
    torch.set_num_threads(1)
    kind = find_game(given.game)
    for drill in given.drills or kind.drills:
        table = kind.with_options(start=drill, actions="continuous")
        for agent_name in given.agents:
            print(json.dumps(measured(table, agent_name, given.seconds, given.seed)), flush=True)
