"""stable-baselines3 on the single-seat envs."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import SubprocVecEnv

from tests.agents.single_seat.test_gymnasium import every_env
from tests.games import NAMES
from touchline.agents import make_vec_env

torch.set_num_threads(1)


def assert_it_trains(model, steps):
    before = model.policy.parameters_to_vector()
    after = model.learn(steps).policy.parameters_to_vector()
    assert np.isfinite(after).all()
    assert not np.array_equal(before, after)


@every_env
def test_sb3s_checker_passes(name, options):
    check_env(gymnasium.make(name, **options).unwrapped)


@pytest.mark.parametrize("game", NAMES)
def test_maskable_ppo_trains_and_keeps_to_the_masks(game):
    opponent = "heuristic"
    env = make_vec_env(
        game, num_envs=16, opponent=opponent, seed=0, on_illegal="raise", max_steps=60
    )
    model = MaskablePPO("MlpPolicy", env, n_steps=64, batch_size=256, n_epochs=1, seed=0)
    assert_it_trains(model, 1024)
    assert len(model.ep_info_buffer) >= 16
    assert len(evaluate_policy(model, env, 16, return_episode_rewards=True)[0]) == 16


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [(PPO, {"n_steps": 32}), (SAC, {"buffer_size": 512, "learning_starts": 64, "batch_size": 32})],
)
def test_continuous_algorithms_train_on_flicks(algorithm, settings):
    env = make_vec_env("fito_football", num_envs=4, seed=0, actions="continuous")
    assert_it_trains(algorithm("MlpPolicy", env, seed=0, **settings), 128)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_the_native_vec_env_plays_as_subprocesses_of_single_envs_do():
    def single():
        return gymnasium.make("touchline:touchline/CardBattler-v0", reward="score")

    native = make_vec_env("card_battler", 2, reward="score")
    separate = SubprocVecEnv([single, single], start_method="fork")
    native.seed(7)
    separate.seed(7)
    kept = native.reset()
    first, games = kept.copy(), 0
    assert np.array_equal(kept, separate.reset())
    while games < 4:
        masks = get_action_masks(native)
        assert np.array_equal(masks, get_action_masks(separate))
        (*ours, infos), (*theirs, their_infos) = (
            env.step(masks.argmax(axis=1)) for env in (native, separate)
        )
        assert all(map(np.array_equal, ours, theirs))
        for row in np.flatnonzero(ours[2]):
            for key in ("terminal_observation", "TimeLimit.truncated"):
                assert np.array_equal(infos[row][key], their_infos[row][key])
            games += 1
    separate.close()
    assert np.array_equal(kept, first)
