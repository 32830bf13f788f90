import subprocess
import sys

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from tests.samples import SAMPLES
from tests.tables import main_tables
from touchline.agents import EntityExtractor, Views, load_agent, make_vec_env
from touchline.envs import OptionError, booked_v0, card_battler_v0
from touchline.envs.core.spaces import view_space


def arguments(game):
    return {
        "features_extractor_class": EntityExtractor,
        "features_extractor_kwargs": {"game": game},
    }


def extractor(game, **settings):
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return EntityExtractor(view_space(game), game, **settings)


@main_tables
def test_the_features_depend_on_every_column_in_use(table):
    batch, network = table.batch(16), extractor(table.game)
    batch.reset()
    batch.playout(30)
    observation = torch.tensor(batch.last().observation, dtype=torch.float32, requires_grad=True)
    features = network(observation)
    features.square().sum().backward()
    assert features.shape == (16, network.features_dim)
    assert observation.grad.any(dim=0)[observation.any(dim=0)].all()


def test_its_weights_fit_every_table_size():
    two, six = (extractor(booked_v0.GAME.with_options(players=n)) for n in (2, 6))
    assert not any(six.load_state_dict(two.state_dict(), strict=False))


def test_exchanging_two_like_cards_exchanges_their_features():
    nation = {"goalkeepers": [5], "defenders": [5] * 6, "midfielders": [5] * 6, "forwards": [5] * 6}
    batch = booked_v0.batch(8, seed=0, deck={"nations": [{"name": "Solo", **nation}]})
    cards, network = batch.game.entities["cards"], extractor(batch.game, row_features=1)
    before = torch.tensor(batch.reset().observation, dtype=torch.float32)
    after = before.clone()
    for columns in (cards.columns, cards.by_seat.columns, cards.partial.columns):
        a, b = (columns[row][columns[row] < before.shape[1]] for row in (1, 2))
        after[:, a], after[:, b] = before[:, b], before[:, a]
    first = len(batch.game.entities.other_columns) + 32
    order = np.arange(network.features_dim)
    order[[first + 1, first + 2]] = first + 2, first + 1
    assert not torch.allclose(network(after), network(before), atol=1e-5)
    assert torch.allclose(network(after), network(before)[:, order], atol=1e-5)


def test_a_model_learns_saves_loads_and_plays(tmp_path):
    env = make_vec_env("booked", num_envs=8, opponent="random", seed=0, players=3)
    model = MaskablePPO("MlpPolicy", env, policy_kwargs=arguments(env.game), n_steps=8, n_epochs=2)
    before = [weight.clone() for weight in model.policy.features_extractor.parameters()]
    model.learn(64).save(tmp_path / "model.zip")
    assert not any(map(torch.equal, before, model.policy.features_extractor.parameters()))

    batch = booked_v0.batch(16, seed=0, players=3)
    step, loaded = batch.reset(), MaskablePPO.load(tmp_path / "model.zip", device="cpu")
    seen = torch.as_tensor(step.observation)
    values = model.policy.cpu().predict_values(seen)
    assert torch.equal(loaded.policy.predict_values(seen), values)
    agent = load_agent(f"{tmp_path / 'model.zip'},trust=true,deterministic=true", batch.game)
    best, _ = loaded.predict(step.observation, action_masks=step.action_mask, deterministic=True)
    assert np.array_equal(agent(Views.of(batch)), best)
    loaded.set_env(env)
    assert loaded.learn(64).num_timesteps == 64


def test_a_stored_model_plays_as_it_did_and_only_under_its_own_options():
    name = f"{SAMPLES / 'entity_model_format_1.zip'},trust=true"
    batch = card_battler_v0.batch(3, seed=[0, 1, 2])
    batch.reset()
    values = load_agent(name, batch.game).values(Views.of(batch))
    assert values == pytest.approx([-0.697721, -0.696696, -0.696662], abs=1e-5)
    with pytest.raises(OptionError, match="was trained for"):
        load_agent(name, card_battler_v0.GAME.with_options(tiebreak="draw"))


def test_it_serves_continuous_actions():
    env = make_vec_env("fito_football", 8, "random", seed=0, actions="continuous")
    model = PPO("MlpPolicy", env, policy_kwargs=arguments(env.game), n_steps=8, n_epochs=1)
    assert np.isfinite(model.learn(64).predict(env.reset())[0]).all()


def test_another_table_or_an_empty_embedding_is_refused():
    two, three = (booked_v0.GAME.with_options(players=n) for n in (2, 3))
    with pytest.raises(OptionError, match="the env's own game"):
        EntityExtractor(view_space(three), two)
    with pytest.raises(OptionError, match="start at 1"):
        extractor(two, width=0)


def test_without_torch_the_entities_work_and_the_extractor_names_its_extra():
    script = """
import sys
sys.modules["torch"] = None
from touchline.agents import *
from touchline.envs import booked_v0
print(len(booked_v0.GAME.with_options().entities["cards"]))
from touchline.agents import EntityExtractor
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "89\n"
    assert 'EntityExtractor needs torch, of the extra "train"' in done.stderr
