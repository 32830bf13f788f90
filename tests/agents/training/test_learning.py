"""Short seeded runs that really learn."""

import csv

import numpy as np
import pytest
import torch
from scipy.special import softmax
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.agents.policy.test_policy import GAME, SAMPLE, some_views
from tests.games import NAMES
from touchline.agents import Views, load_agent
from touchline.agents.policy import read_origin
from touchline.agents.policy.features import NO_ACTION
from touchline.agents.training.learner import Learner
from touchline.agents.training.plan import Progress, make_plan
from touchline.agents.training.ppo.networks.decisions import Featured
from touchline.agents.training.run import train
from touchline.arena import Match, run_tournament
from touchline.envs import card_battler_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import DivergenceError, OptionError
from touchline.envs.core.thread_pool import ONE_THREAD

pytestmark = pytest.mark.slow

NETWORKS = "tests.agents.training.networks"
ROUNDS = {"num_envs": 256, "n_steps": 16}
SMALL = {
    "layers": [32],
    "move_layers": [32],
}


def trained(out, steps, **settings):
    plan = make_plan(GAME, steps=steps, evaluation_games=2, settings=SMALL | ROUNDS | settings)
    train(GAME, plan, out)
    return str(out / "policy.npz")


def score(policy, opponent):
    return Match(GAME, [policy, opponent]).play(400).tallies[0].score


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    trained(out, 65_536, batch_size=512, warm_start=0.75, warm_batch=256, warm_rate=0.01)
    return out


def test_the_warm_start_learns_from_the_heuristic(run):
    assert score("random", "heuristic") < 0.03
    assert score(str(run / "policy.npz"), "heuristic") > 0.15


def test_ppo_learns_with_no_teacher(tmp_path):
    alone = {"warm_start": 0, "guidance": 0, "heuristics": 0, "randoms": 4, "learning_rate": 0.005}
    assert score(trained(tmp_path, 49_152, batch_size=512, **alone), "random") > 0.8


def test_a_run_leaves_logs_and_a_curve(run):
    logs = EventAccumulator(str(run / "tensorboard")).Reload()
    assert [event.step for event in logs.Scalars("score/heuristic_v0")] == [
        8192 * part for part in range(1, 9)
    ]
    losses = logs.Scalars("train/imitation_loss")
    assert losses[-1].value < 0.7 * losses[0].value
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_keeps_snapshots_in_the_order_of_their_steps(run):
    steps = [read_origin(path).steps for path in sorted((run / "snapshots").iterdir())]
    assert steps == [8192 * part for part in range(1, 9)]


def test_from_the_raw_observation_no_place_gets_over_half_of_the_saves_or_kicks(long, tmp_path):
    if not long:
        pytest.skip("it takes two million steps, so it runs in `make test-long`")
    raw = {"features": "observation"}
    train(GAME, make_plan(GAME, steps=2_000_000, evaluation_games=2, settings=raw), tmp_path)
    policy, env = load_agent(str(tmp_path), GAME), card_battler_v0.env()
    env.reset(seed=0, options={"position": {"period": "shootout"}})
    for _ in ("save", "kick"):
        places = np.flatnonzero((views := Views.of(env)).action_mask[0])
        assert softmax(policy.all_logits(views)[0, places]).max() < 0.5
        env.step(places[0])


TABLES = [
    *((name, {"players": max(find_game(name).table_sizes)}) for name in NAMES[:3]),
    ("fito_football", {}),
    ("fito_football", {"actions": "continuous"}),
]


@pytest.mark.parametrize(("name", "options"), TABLES, ids=str)
def test_each_recipe_learns_to_imitate_at_the_largest_table(name, options):
    torch.manual_seed(0)
    game = find_game(name).with_options(**options)
    settings = {"num_envs": 64, "n_steps": 16, "warm_batch": 64, "batch_size": 512}
    settings |= {"features": "observation"} if game.vector else {}  # picks have their own tests
    plan = make_plan(game, steps=1, settings=settings)
    learner = Learner(game, plan, torch.device("cpu"), ONE_THREAD)
    learner.begin(seed=0)
    learner.games.reset(seed=1)
    views, losses, learner = some_views(game, 128), [], learner.algorithm
    for share in [0] * 8 + [0.5]:  # the warm start, then a round of PPO
        figures = learner.ppo.play_round(learner.settings.stage_at(share), lambda: True)
        losses.append(figures.get("imitation_loss"))
        learner.update_average(1)
    assert losses[-2] < 0.9 * losses[0]
    assert 0 < figures["approx_kl"] < 1
    network = learner.average
    features = network.reader(views.observation, views.action_mask)
    inputs = Featured.of(features, torch.device("cpu"))
    torchs = network.moves(network.view(inputs.views), inputs).detach().numpy()
    legal, logits = features.actions != NO_ACTION, network.published(1).logits(features)
    assert logits[legal] == pytest.approx(torchs[legal], abs=1e-3)


def test_a_continuous_policy_learns_to_score_and_plays_from_its_file(tmp_path):
    game = find_game("fito_football").with_options(actions="continuous")
    settings = {"num_envs": 128, "n_steps": 16, "warm_batch": 128, "warm_start": 0.9}
    settings["features"] = "observation"
    train(game, make_plan(game, steps=60_000, evaluation_games=2, settings=settings), tmp_path)
    assert Match(game, [str(tmp_path), "random"]).play(100).tallies[0].interval()[0] > 0.5


@pytest.mark.parametrize("init", ["pretrained_v0", "pretrained_v1"])
def test_a_run_starts_with_the_moves_and_the_values_of_its_init(init, tmp_path):
    plan = make_plan(GAME, steps=1, init=init, settings={"num_envs": 8})
    assert plan.settings["warm_start"] == 0
    train(GAME, plan, tmp_path, stop=lambda: True)
    views, policies = some_views(GAME), [load_agent(a, GAME) for a in (init, str(tmp_path))]
    before, after = (one.logits(one.read(views.observation, views.action_mask)) for one in policies)
    assert after == pytest.approx(before, abs=1e-2)
    if init == "pretrained_v0":
        with pytest.raises(OptionError, match="no value head"):
            policies[0].values(views)
    else:
        assert policies[1].values(views) == pytest.approx(policies[0].values(views), abs=1e-3)


def untrained(init, folder, **settings):
    plan = make_plan(GAME, steps=1, init=init, settings={"num_envs": 8, **settings})
    train(GAME, plan, folder, stop=lambda: True)
    return load_agent(str(folder), GAME)


def test_a_network_that_outgrows_its_init_starts_with_its_moves_and_values(tmp_path):
    larger = {"features": "features_v1+entities", "layers": [160, 64], "move_layers": [72, 40]}
    before, after = (
        load_agent("pretrained_v1", GAME),
        untrained("pretrained_v1", tmp_path, **larger),
    )
    views = some_views(GAME)
    assert after.features == larger["features"]
    assert [len(biases) for _, biases in after.move_layers] == [72, 40, 1]
    assert after.all_logits(views) == pytest.approx(before.all_logits(views), abs=1e-2)
    assert after.values(views) == pytest.approx(before.values(views), abs=1e-3)


@pytest.mark.parametrize(
    "change", [{"layers": [256, 32]}, {"layers": [128, 64, 64]}, {"features": "entities"}]
)
def test_a_network_cannot_drop_a_part_of_its_init(change):
    with pytest.raises(OptionError, match="may only widen its layers or add"):
        make_plan(GAME, steps=1, init="pretrained_v1", settings=change)


def test_the_temperature_of_an_init_divides_its_logits(tmp_path):
    before, views = load_agent("pretrained_v1", GAME), some_views(GAME)
    after = untrained("pretrained_v1,temperature=4", tmp_path)
    assert after.all_logits(views) == pytest.approx(before.all_logits(views) / 4, abs=1e-2)


def test_the_first_round_from_a_trained_policy_hardly_moves_it():
    game = find_game("booked").with_options()
    plan = make_plan(game, steps=10**8, init="pretrained_v1", settings={"num_envs": 1024})
    learner = Learner(game, plan, torch.device("cpu"), ONE_THREAD)
    learner.begin(seed=0)
    learner.games.reset(seed=1)
    assert learner.algorithm.learn(Progress(plan=plan), lambda: True).figures["approx_kl"] < 0.02


def test_any_agent_can_be_the_teacher(tmp_path, monkeypatch):
    monkeypatch.setattr("touchline.agents.training.run.EVALUATIONS", 1)
    teacher = "tests.agents.training.test_learning:last_legal"
    # The features `observation` tell an action's number.
    settings = {"warm_start": 1, "warm_batch": 256, "features": "observation"}
    plan = make_plan(
        GAME, steps=30_000, evaluation_games=2, teacher=teacher, settings=SMALL | ROUNDS | settings
    )
    train(GAME, plan, tmp_path)
    views = some_views(GAME, steps=3)
    assert (
        np.mean(load_agent(f"{tmp_path},temperature=0", GAME)(views) == last_legal(GAME)(views))
        > 0.8
    )


def last_legal(game):
    return lambda views: (views.action_mask * np.arange(1, 1 + game.actions.total)).argmax(axis=1)


def with_network(name, out, steps=128, resume=False, init=None):
    network, settings = f"{NETWORKS}:{name}", {"num_envs": 16, "n_steps": 4}
    plan = make_plan(
        GAME, steps=steps, evaluation_games=2, network=network, init=init, settings=settings
    )
    train(GAME, plan, out, resume=resume)
    return f"{out}/policy.npz,network={network}"


def test_large_and_recurrent_networks_resume_and_play_in_a_tournament(tmp_path, monkeypatch):
    monkeypatch.setattr("touchline.agents.training.run.EVALUATIONS", 1)
    agents = {name: with_network(name, tmp_path / name) for name in ("Large", "Recurrent")}
    with_network("Recurrent", tmp_path / "Recurrent", steps=192, resume=True)
    with_network("Recurrent", tmp_path / "more", init=agents["Recurrent"])
    assert (tmp_path / "Large" / "policy.npz").stat().st_size > 2_000_000
    run_tournament(GAME, agents, tmp_path / "cup", games=4)
    with (tmp_path / "cup" / "games.csv").open() as file:
        endings = [game["ending"] for game in csv.DictReader(file)]
    assert len(endings) == 4
    assert "forfeit" not in endings
    for agent, cause in {
        f"{tmp_path}/Large": "needs the class '.*networks:Large'",
        f"{tmp_path}/Large,network={NETWORKS}:Flat": "does not fit",
        f"{SAMPLE},network={NETWORKS}:Flat": "holds the network 'move_scorer_v0'",
    }.items():
        with pytest.raises(OptionError, match=cause):
            load_agent(agent, GAME)


def test_a_run_that_diverges_names_the_cause_and_keeps_its_last_good_policy(tmp_path, monkeypatch):
    monkeypatch.setattr("touchline.agents.training.run.EVALUATIONS", 1)
    with pytest.raises(DivergenceError, match="after 384 steps: the network's output became nan"):
        with_network("Failing", tmp_path, steps=1000)
    assert read_origin(tmp_path / "policy.npz").steps == 384
    Match(GAME, [f"{tmp_path},network={NETWORKS}:Failing", "random"]).play(2)


def test_a_policy_hands_its_objective_to_a_later_run_and_to_a_search(tmp_path):
    objective = {"outcome_share": 0.25, "gamma": 0.9}
    assert untrained("pretrained_v1", tmp_path, **objective).objective == objective
    path = str(tmp_path / "policy.npz")
    for init in path, f"{path},temperature=2":
        assert make_plan(GAME, steps=1, init=init).objective == objective
    assert make_plan(GAME, steps=1, init=path, settings={"gamma": 1}).settings["gamma"] == 1
    assert make_plan(GAME.with_options(reward="score"), steps=1, init=path).objective == {
        "outcome_share": 0,
        "gamma": 0.9,
    }
    assert load_agent(f"{path},simulations=4", GAME).settings.outcome_share == 0.25
