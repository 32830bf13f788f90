"""What a user's torch network can ask for."""

import numpy as np
import pytest
import torch

from tests.agents.policy.test_policy import GAME, some_views
from tests.agents.training import networks
from touchline.agents import Origin, TorchNetwork, load_agent
from touchline.agents.policy.features import Reader
from touchline.agents.training import make_plan, train
from touchline.envs import find_game
from touchline.envs.core.errors import OptionError

FEATURED, FLAT = (f"{networks.__name__}:{name}" for name in ("Featured", "Flat"))


@pytest.mark.parametrize(("chosen", "name"), [(None, "features_v1"), ("entities", "entities")])
def test_a_network_gets_the_mask_the_entities_and_the_features_of_its_decisions(chosen, name):
    network, views = TorchNetwork(GAME, networks.Featured, chosen), some_views(GAME)
    logits = network(views.observation, views.action_mask).logits
    features, entities, mask = network.own.given
    expected = Reader(GAME, name)(views.observation, views.action_mask)
    assert np.array_equal(mask, views.action_mask)
    assert np.array_equal(features.views, expected.views)
    assert torch.equal(logits[mask], network.own.move(torch.tensor(expected.moves))[:, 0])
    assert logits.softmax(dim=1)[~mask].sum() == 0
    assert np.array_equal(entities["cards"][..., 0] * 8, views.decode()["hand"])


def test_its_file_keeps_the_feature_set_and_the_weights_fit_another_table(tmp_path):
    policy, views = TorchNetwork(GAME, networks.Featured, "entities").policy(2), some_views(GAME)
    policy.save(path := tmp_path / "own.npz", Origin.of(GAME, "", 0))
    loaded = load_agent(f"{path},network={FEATURED}", GAME)
    assert loaded.features == "entities"
    assert np.array_equal(loaded.all_logits(views), policy.all_logits(views))
    larger = GAME.with_options(players=4)
    agent = load_agent(f"{path},network={FEATURED},any_options=true", larger)
    views = some_views(larger)
    assert views.action_mask[np.arange(len(views)), agent(views)].all()


def test_a_run_trains_on_the_chosen_set_and_one_that_starts_from_it_keeps_that(tmp_path):
    settings = {"features": "observation", "num_envs": 8, "n_steps": 4}
    plan = make_plan(GAME, steps=32, evaluation_games=2, network=FEATURED, settings=settings)
    train(GAME, plan, tmp_path / "run")
    again = {"network": FEATURED, "init": f"{tmp_path / 'run'},network={FEATURED}", "steps": 1}
    assert make_plan(GAME, **again).settings["features"] == "observation"
    with pytest.raises(OptionError, match="features must be observation, because"):
        make_plan(GAME, **again, settings={"features": "entities"})


def test_a_network_for_one_set_loads_and_one_without_values_claims_none(tmp_path):
    name = f"{networks.__name__}:Sized"
    policy = TorchNetwork(GAME, name, "observation").policy()
    policy.save(path := tmp_path / "own.npz", Origin.of(GAME, "", 0))
    with pytest.raises(OptionError, match="gives no values"):
        load_agent(f"{path},network={name}", GAME).values(some_views(GAME))
    plan = make_plan(GAME, steps=1, network=name, settings={"features": "observation"})
    with pytest.raises(OptionError, match="PPO needs values"):
        train(GAME, plan, tmp_path / "run")


def test_with_continuous_actions_each_output_is_a_move():
    game = find_game("fito_football").with_options(actions="continuous")
    views = some_views(game)
    assert TorchNetwork(game, networks.Featured).policy()(views).shape == (len(views), 5)


@pytest.mark.parametrize(
    ("network", "features", "cause"),
    [
        (f"{networks.__name__}:Misspelt", None, "asks for mask; .* action_mask, entities"),
        (FLAT, "entities", "features has no effect"),
        (FEATURED, "pooled", "features must be entities or observation or features_v1"),
    ],
)
def test_what_cannot_be_given_is_refused_by_name(network, features, cause):
    with pytest.raises(OptionError, match=cause):
        make_plan(GAME, steps=1, network=network, settings={"features": features})
