"""`steering_v0`: its picks, its file, and that it plays as it was trained."""

import numpy as np
import pytest
import torch

from tests.samples import SAMPLES
from touchline.agents import Views, load_agent
from touchline.agents.games.fito_football.picks.courses import PICK
from touchline.agents.policy import load_policy
from touchline.agents.policy.policy_file import Origin
from touchline.agents.policy.steering.picks import PickReader
from touchline.agents.training import make_plan, train
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.ppo.networks.decisions import Featured
from touchline.agents.training.ppo.networks.settings import ScorerSettings
from touchline.arena import Match
from touchline.envs import fito_football_v0
from touchline.envs.core.errors import OptionError

GAME = fito_football_v0.GAME.with_options(actions="continuous")
every_set = pytest.mark.parametrize("features", ["flicks_v0", "entities", "features_v0"])


@pytest.fixture(scope="module")
def views():
    """Decisions of every phase, a free set-up too."""
    batch = fito_football_v0.batch(600, seed=0, actions="continuous", half_seconds=100)
    batch.reset()
    for turn in range(60):
        moves = load_agent("heuristic", GAME)(Views.of(batch))
        batch.step(
            np.where(np.arange(600)[:, None] % 2, moves, batch.sample()), np.arange(600) > 9 * turn
        )
    seen = Views.of(batch)
    assert GAME.layout.decode(seen.observation, 2)["phase"].any(axis=0).all()
    return seen


def network_on(features):
    torch.manual_seed(0)
    network = ScorerSettings(features=features, layers=(16,), move_layers=(8,)).build(GAME, None)
    torch.nn.init.normal_(network.steering[-1].weight, std=0.3)
    return network


@every_set
def test_each_pick_names_a_disk_that_may_be_chosen(views, features):
    read, view = PickReader(GAME, features), GAME.layout.decode(views.observation, 2)
    picks = read(views.observation)
    anchors, scales = read.ranges(picks.moves)
    assert set(picks.rows) == set(range(len(views)))
    assert picks.actions.shape[1] <= read.most_picks
    assert np.isfinite(picks.moves).all()
    assert abs(anchors).max() <= 1
    assert not scales[:, [0, 4]].any()
    choosing = view["choosable"].any(axis=1)[picks.rows] & (anchors[:, 4] == 0)
    disks = ((anchors[:, 0] + 1) / 2 * 11).astype(int)
    assert view["choosable"][picks.rows, disks][choosing].all()


def test_the_picks_are_those_that_stored_policies_were_trained_on():
    with np.load(SAMPLES / "flicks_features.npz") as pinned:
        picks = PickReader(GAME, "flicks_v0")(pinned["observation"])
        assert np.allclose(picks.views, pinned["views"], atol=1e-4)
        assert np.allclose(picks.moves, pinned["moves"], atol=1e-4)


def test_a_pick_that_is_said_to_touch_the_die_or_to_foul_does():
    env, read = fito_football_v0.env(actions="continuous", noise=0), PickReader(GAME, "flicks_v0")
    right = []
    for moment in Match(env.game, ["heuristic", "heuristic"], seed=1).watch(env):
        if moment.position()["phase"] == "open play" and not moment.over and len(right) < 400:
            picks = read(moment.observe(moment.agent_selection)[None]).moves
            for pick in picks[:-1].view(PICK)[:, 0]:
                (twin := moment.clone()).step(pick["anchor"])
                has_fouled = twin.position()["phase"] == "foul"
                has_moved = twin.position()["die"] != moment.position()["die"]
                right.append(has_moved >= pick["touches"] and has_fouled >= pick["fouls"])
    assert len(right) >= 400
    assert np.mean(right) > 0.98


@every_set
def test_the_policy_plays_the_mean_of_the_network_and_comes_back_from_its_file(
    views, features, tmp_path
):
    network = network_on(features)
    network.published(1).save(tmp_path / "policy.npz", Origin.of(GAME, "", 0))
    policy = load_policy(tmp_path / "policy.npz", GAME).with_temperature(0)
    inputs = Featured.of(network.reader(views.observation), torch.device("cpu"))
    with torch.no_grad():
        (steered, values, _), (frozen, same, _) = network(inputs), network.frozen()(inputs, None)
        samples = steered.sample()
        assert torch.allclose(
            *(one.measure(samples[None])[0] for one in (steered, frozen)), atol=1e-4
        )
        logits = network.moves(network.view(inputs.views), inputs)
        gaussian, anchors, scales = steered._about(logits.argmax(dim=1, keepdim=True))
    means = (anchors + scales * gaussian._mean).clip(-1, 1).numpy()
    assert np.isclose(policy(views), means, atol=1e-4).all(axis=1).mean() > 0.99  # but for ties
    assert np.allclose(policy.all_logits(views)[:, :5].clip(-1, 1), policy(views))
    assert np.allclose(policy.values(views), values[:, 0], atol=1e-4)
    assert torch.allclose(values, same, atol=1e-4)


def test_a_teachers_vector_becomes_the_sample_that_plays_it(views):
    network = network_on("flicks_v0")
    picks = network.reader(views.observation)
    steered = network(Featured.of(picks, torch.device("cpu"))).policy
    anchors = network.reader.ranges(picks.moves)[0]
    wanted = anchors[picks.rows.searchsorted(np.arange(len(views)), "right") - 1]
    samples = steered.samples(wanted, picks.actions)
    assert np.allclose(steered.actions(samples, picks.actions), wanted)


@pytest.mark.parametrize("features", ["flicks_v0", "entities"])
def test_it_learns_the_open_goal_and_goes_on_from_its_policy(features, tmp_path):
    game = GAME.with_options(actions="continuous", start="open_goal")
    settings = {"features": features, "num_envs": 256, "batch_size": 512, "warm_start": 0}
    train(
        game, make_plan(game, steps=40_000, evaluation_games=2, settings=settings), tmp_path / "a"
    )
    plan = make_plan(game, steps=1, evaluation_games=2, init=str(tmp_path / "a"))
    train(game, plan, tmp_path / "b")
    policy = load_agent(str(tmp_path / "b"), game)
    assert policy.features == features
    assert evaluate(game, policy, "", load_agent("random", game), 200, 0).score > 0.75


def test_the_shipped_policy_plays_matches_and_drills_and_searches():
    assert Match(GAME, ["pretrained", "heuristic"]).play(40).tallies[0].score > 0.85
    shot = GAME.with_options(actions="continuous", start="shot")
    for agent in "pretrained", "pretrained,simulations=8":
        assert Match(shot, [agent, "random"]).play(60).attempts[0].score > 0.6
    with pytest.raises(OptionError, match="2 seats and continuous actions"):
        load_agent("pretrained_v0", GAME)


def test_a_set_of_picks_is_refused_with_discrete_actions():
    with pytest.raises(OptionError, match="features must be"):
        make_plan(GAME.with_options(), steps=1, settings={"features": "flicks_v0"})
