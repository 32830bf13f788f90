"""sb3-contrib's MaskablePPO as it comes, on the observation: the peer of our learner."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecNormalize

from touchline.agents import make_vec_env
from touchline.agents.views import Agent, Views
from touchline.envs.core.game import AnyGame

NUM_ENVS, NUM_STEPS = 256, 64
SETTINGS = {
    "n_epochs": 1,
    "batch_size": 1024,
    "learning_rate": 3e-3,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
}


def stock_model(game: AnyGame, seed: int, width: int = 128, **changes: Any) -> Any:
    """It meets `random` as well as `heuristic`, or it would see nothing but losses at first."""
    # SB3 gives env `i` the seed `seed + i`, so neighbouring seeds would share their deals.
    seed *= NUM_ENVS
    env = make_vec_env(game, NUM_ENVS, ["heuristic", "random"], seed)
    network = {"net_arch": [width, width], "activation_fn": torch.nn.ReLU}
    settings: dict[str, Any] = SETTINGS | {"policy_kwargs": network} | changes
    scaled = VecNormalize(env, norm_reward=False)
    model = MaskablePPO("MlpPolicy", scaled, n_steps=NUM_STEPS, seed=seed, device="cpu", **settings)
    model.set_logger(Logger(None, []))
    return model


def learn_for(model: Any, seconds: float) -> float:
    """Whole rounds until so much processor time has gone. Returns the time."""
    began = time.process_time()
    while time.process_time() - began < seconds:
        model.learn(NUM_ENVS * NUM_STEPS, reset_num_timesteps=False)
    return time.process_time() - began


def stock_agent(model: Any) -> Agent:
    def act(views: Views) -> Any:
        seen, masks = model.get_env().normalize_obs(views.observation), views.action_mask
        return model.predict(seen, action_masks=masks.astype(np.bool_), deterministic=True)[0]

    return act


def stock_run(
    game: AnyGame, seed: int, minutes: float, points: int
) -> Iterator[tuple[float, int, Agent]]:
    """The seconds spent, the steps learned from and the agent, at even stages of one run."""
    learn_for(stock_model(game, seed), 1e-3)  # compiles
    model, spent = stock_model(game, seed), 0.0
    for point in range(1, points + 1):
        spent += learn_for(model, 60 * minutes * point / points - spent)
        yield spent, model.num_timesteps, stock_agent(model)
