"""Learned beliefs: what they read, what they know, and their files."""

import hashlib

import numpy as np
import pytest

from tests.games.champion import helpers as champion
from tests.play import play
from tests.samples import SAMPLES
from tests.tables import CONTRACTS
from tests.toy import high_card
from touchline.agents import Views, load_agent
from touchline.agents.game_agents import agents_of
from touchline.agents.policy import Origin
from touchline.agents.search.belief_file import BELIEF_FILE, Belief, hand_features, load_belief
from touchline.agents.search.likelihood import log_likelihood, with_uniform_deals
from touchline.agents.search.policies import shipped_belief
from touchline.agents.training.belief import train_belief
from touchline.envs import card_battler_v0, champion_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import OptionError
from touchline.testing.moments import moments, records_of

pytestmark = pytest.mark.slow

GAME = card_battler_v0.GAME.with_options()
TABLES = [one for c in CONTRACTS for one in c.tables if agents_of(one.game).belief_features]
FEATURES = {
    "card_battler": "30711f9fa65c6e62",
    "champion": "f91a960443a43b5c",
    "booked": "e103a5f22a54b178",
}


@pytest.mark.parametrize("name", FEATURES)
def test_the_true_hands_are_likelier_than_by_uniform_dealing(name):
    game = find_game(name).with_options()
    agent = load_agent("pretrained_v1", game)
    assert log_likelihood(game, shipped_belief(game), agent, 640, seed=5000).low > 0.3


def test_uniform_dealing_gains_nothing_and_a_wrong_belief_loses():
    belief, agent = shipped_belief(GAME), load_agent("heuristic", GAME)
    uniform = log_likelihood(GAME, lambda deals: np.zeros(deals.num_envs), agent, 64)
    assert uniform == pytest.approx((0, 0, 0), abs=1e-12)
    assert log_likelihood(GAME, lambda deals: deals.records["steps"], "random", 64).gain == 0
    assert log_likelihood(GAME, lambda deals: -belief(deals), agent, 256).high < 0


@pytest.mark.parametrize("table", TABLES, ids=str)
def test_no_feature_tells_a_true_game_from_a_copy_with_the_same_hands(table):
    """Or training would learn to spot the true game, and not what its hands imply."""
    states, compared = records_of(moments(table)), 0
    copies = with_uniform_deals(table.game, states, 1, seed=0)
    for field in {"hands", "managers"} & set(states.dtype.names):
        copies[field][1::2], compared = states[field], compared + 1
    features = hand_features(table.game, copies)
    assert compared == 1
    assert np.array_equal(features[::2], features[1::2])


@pytest.mark.parametrize(("name", "digest"), FEATURES.items())
def test_the_features_are_those_that_the_shipped_beliefs_learned(name, digest):
    batch, found = Batch(find_game(f"{name}_v0").with_options(), 16, range(16)), hashlib.sha256()
    batch.reset()
    for _ in range(40):
        batch.playout(7)
        found.update(hand_features(batch.game, batch.records).astype("<f4").tobytes())
    assert found.hexdigest()[:16] == digest


def test_in_champion_a_seat_that_drew_is_believed_to_lack_a_match():
    hands = "Owls yellow 2, Owls green 5, Bears yellow 8", "Owls red 9, Bears blue 4"
    env = champion.table(*hands, top="Rams red 10")
    env.step(env.game.actions.draw)
    if env.agent_selection == "player_0":
        play(env, "pass")
    deals = Views.of(env).batch(2000, seed=0)
    weights = np.exp(shipped_belief(env.game)(deals))
    records = deals.records
    matches = (records["managers"]["hand"]["kinds"][:, 0] & records["matches"]).any(axis=1)
    assert np.average(matches, weights=weights) < matches.mean() - 0.15


def test_a_short_training_learns_and_its_file_gives_the_same_weights(tmp_path):
    belief = train_belief([GAME], "heuristic", updates=150)
    assert log_likelihood(GAME, belief, load_agent("heuristic", GAME), 640, seed=5000).low > 0.2
    belief.save(tmp_path / "belief.npz", Origin.of(GAME, "", 0))
    deals = Batch(GAME, 8, seed=0)
    deals.reset()
    assert np.array_equal(load_belief(tmp_path / "belief.npz", GAME)(deals), belief(deals))


def test_the_sample_of_format_1_opens():
    sample = load_belief(SAMPLES / "belief_format_1.npz", GAME)
    assert np.array_equal(sample.weights, shipped_belief(GAME).weights)


def test_what_is_no_belief_for_this_game_is_refused(tmp_path):
    sample, path, belief = SAMPLES / "belief_format_1.npz", tmp_path / "b.npz", shipped_belief(GAME)
    with pytest.raises(OptionError, match="trained for 'card_battler_v0', not champion_v0"):
        load_belief(sample, champion_v0.GAME.with_options())
    with pytest.raises(OptionError, match="is no belief file: its kind is 'policy'"):
        load_belief(SAMPLES / "policy_format_2.npz", GAME)
    arrays = {name: getattr(belief, name) for name in ("weights", "biases", "output_weights")}
    for damaged in ({"biases": belief.biases}, arrays | {"weights": belief.weights[1:]}):
        BELIEF_FILE.write(path, Origin.of(GAME, "", 0), damaged)
        with pytest.raises(OptionError, match="is damaged"):
            load_belief(path, GAME)
    with pytest.raises(OptionError, match="high_card_v0 has no features for a belief"):
        Belief(high_card.GAME.with_options(), **arrays)
    for wrong in ([1.0], belief.biases * np.nan):
        with pytest.raises(OptionError, match="must be finite float32"):
            Belief(GAME, **arrays | {"biases": wrong})
    for tables in ([], GAME, ["card_battler"], [GAME, champion_v0.GAME.with_options()]):
        with pytest.raises(OptionError, match="tables must be a list of one game"):
            train_belief(tables, "random")
