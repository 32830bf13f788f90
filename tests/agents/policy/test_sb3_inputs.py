"""A model that learned under wrappers is shown what it saw then, or is refused."""

import pickle

import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.spaces import Box
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from tests.games import NAMES
from touchline.agents import Views, load_agent
from touchline.agents.policy.sb3.model_file import NORMALIZE_FILE
from touchline.agents.single_seat.gymnasium import SingleSeatEnv
from touchline.arena import run_tournament
from touchline.envs.catalog import find_game
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import OptionError

NAME = "model.zip,trust=true,deterministic=true"
WITH_STATISTICS = f"{NAME},normalize=statistics.pkl"
ints_and_floats = pytest.mark.parametrize("name", ["card_battler", "fito_football"])


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cast(env, dtype=np.float32):
    return wrappers.DtypeObservation(env, dtype)


def rescaled(env, low=0):
    return wrappers.RescaleObservation(env, np.float32(low), np.float32(1))


def divided(env):
    space, scale = Box(-1, 1, env.observation_space.shape), env.game.observation_scale
    return wrappers.TransformObservation(env, lambda seen: seen / scale, space)


def unbounded(env):
    space = Box(-np.inf, np.inf, env.observation_space.shape)
    return wrappers.TransformObservation(env, np.float32, space)


def trained(name, wrap=lambda env: env, wrap_all=lambda envs: envs, algorithm=MaskablePPO):
    game = find_game(name).with_options(on_illegal="random")
    envs = wrap_all(DummyVecEnv([lambda: wrap(SingleSeatEnv(game, "random"))]))
    small = {"buffer_size": 16} if algorithm is DQN else {"n_steps": 16, "n_epochs": 1}
    model = algorithm(
        "MlpPolicy", envs, batch_size=16, policy_kwargs={"net_arch": [8]}, seed=0, **small
    )
    model.learn(16).save("model.zip")
    if isinstance(envs, VecNormalize):
        envs.save("statistics.pkl")
    return model, game


def as_the_model_sees(env, view):
    if not isinstance(env, wrappers.TransformObservation):
        return view
    return env.observation(as_the_model_sees(env.env, view))


def assert_it_plays_as_it_learned(name, model, game):
    batch, envs = Batch(game, 64, seed=0), model.get_env()
    batch.reset()
    batch.playout(12)
    views = Views.of(batch)
    seen = np.stack([as_the_model_sees(envs.envs[0], view) for view in views.observation])
    seen = envs.normalize_obs(seen) if isinstance(envs, VecNormalize) else seen
    if isinstance(model, DQN):
        values = model.q_net(model.policy.obs_to_tensor(seen)[0]).detach().numpy()
        wanted = np.where(views.action_mask, values, -np.inf).argmax(axis=1)
    else:
        wanted, _ = model.predict(seen, deterministic=True, action_masks=views.action_mask == 1)
    agent = pickle.loads(pickle.dumps(load_agent(name, game)))
    assert np.array_equal(agent(views), wanted)


@ints_and_floats
@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
def test_a_normalized_model_plays_with_its_statistics_and_not_without(name, algorithm):
    model, game = trained(
        name, wrap_all=lambda envs: VecNormalize(envs, clip_obs=2), algorithm=algorithm
    )
    for without in (NAME, f"{NAME},normalize=false"):
        with pytest.raises(OptionError, match=r"learned under VecNormalize.*normalize=PATH"):
            load_agent(without, game)
    assert_it_plays_as_it_learned(WITH_STATISTICS, model, game)


@ints_and_floats
@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
def test_a_model_whose_rewards_alone_were_scaled_needs_no_statistics(name, algorithm):
    model, game = trained(
        name, wrap_all=lambda envs: VecNormalize(envs, norm_obs=False), algorithm=algorithm
    )
    for given in (NAME, WITH_STATISTICS):
        assert_it_plays_as_it_learned(given, model, game)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("low", [0, -1])
def test_a_rescaled_model_plays_from_its_own_space(name, low):
    def wrap(env):
        return rescaled(cast(env), low)

    assert_it_plays_as_it_learned(NAME, *trained(name, wrap))
    assert_it_plays_as_it_learned(WITH_STATISTICS, *trained(name, wrap, VecNormalize))


@pytest.mark.parametrize(
    ("name", "wrap"), [("booked", cast), ("booked", unbounded), ("fito_football", cast)]
)
def test_a_cast_that_keeps_the_values_plays(name, wrap):
    assert_it_plays_as_it_learned(NAME, *trained(name, wrap, algorithm=DQN))


@pytest.mark.filterwarnings("ignore:.*precision lowered")
@pytest.mark.parametrize(
    ("name", "wrapping", "cause"),
    [
        ("card_battler", {"wrap": rescaled}, "cut to whole numbers"),
        ("card_battler", {"wrap": lambda env: cast(rescaled(env))}, "cut to whole numbers"),
        ("fito_football", {"wrap": lambda env: cast(env, np.int32)}, "cut to whole numbers"),
        ("card_battler", {"wrap": divided}, "a wrapper had changed"),
        ("fito_football", {"wrap": divided}, "a wrapper had changed"),
        ("card_battler", {"wrap": wrappers.NormalizeObservation}, "a wrapper had changed"),
        ("fito_football", {"wrap": wrappers.NormalizeObservation}, "a wrapper had changed"),
        ("card_battler", {"wrap_all": lambda envs: VecFrameStack(envs, 2)}, "VecFrameStack"),
    ],
)
def test_a_model_under_any_other_wrapper_is_refused(name, wrapping, cause):
    _, game = trained(name, **wrapping)
    with pytest.raises(OptionError, match=cause):
        load_agent(NAME, game)


@pytest.mark.parametrize("norm_obs", [True, False])
def test_a_model_that_lost_its_last_observations_must_be_told(norm_obs):
    model, game = trained("card_battler", wrap_all=lambda e: VecNormalize(e, norm_obs=norm_obs))
    MaskablePPO.load("model.zip", model.get_env()).save("model.zip")
    with pytest.raises(OptionError, match=r"may have learned.*normalize=false"):
        load_agent(NAME, game)
    told = WITH_STATISTICS if norm_obs else f"{NAME},normalize=false"
    assert_it_plays_as_it_learned(told, model, game)


def test_a_tournament_carries_the_statistics_and_notices_other_ones():
    _, game = trained("card_battler", wrap_all=VecNormalize)
    cup = game, [WITH_STATISTICS, "random"], "cup"
    assert run_tournament(*cup, games=2, seed=0)["forfeits"] == []
    with open("statistics.pkl", "ab") as file:
        file.write(b".")
    with pytest.raises(OptionError, match="has changed since"):
        run_tournament(*cup, games=2, resume=True)


def test_statistics_that_are_not_the_models_are_refused(tmp_path, monkeypatch):
    def refused(cause, name=WITH_STATISTICS):
        with pytest.raises(OptionError, match=cause):
            load_agent(name, game)

    trained("fito_football", wrap_all=VecNormalize)
    plain, game = trained("card_battler")
    refused("made for other observations")
    VecNormalize(plain.get_env()).save("statistics.pkl")
    refused("it normalizes observations")
    trained("card_battler", wrap_all=VecNormalize)
    VecNormalize(plain.get_env(), norm_obs=False).save("statistics.pkl")
    refused("it leaves observations alone")
    (tmp_path / "statistics.pkl").write_bytes(pickle.dumps([1]))
    refused("no saved VecNormalize.*list")
    refused("holds pickles", "model.zip,normalize=statistics.pkl")
    refused("cannot read VecNormalize file 'gone.pkl'", f"{NAME},normalize=gone.pkl")
    refused("expected the path of a VecNormalize file", f"{NAME},normalize=true")
    monkeypatch.setattr(NORMALIZE_FILE, "limit", 1)
    refused("over the limit")
