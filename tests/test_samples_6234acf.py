"""A file of each kind as the release 6234acf wrote it. Every later release must open them whole."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from tests.arena.tournament.folders import games_of, has_the_games_of
from tests.games import NAMES
from tests.samples import SAMPLES
from touchline.agents import Views, load_agent
from touchline.agents.policy import load_policy
from touchline.agents.search.belief_file import load_belief
from touchline.agents.search.policies import shipped_belief
from touchline.agents.training.plan import make_plan
from touchline.agents.training.run import train
from touchline.arena import Dataset, Match, Replay, read_analysis, run_tournament, tournament_replay
from touchline.arena.ladder.results import read_ladder
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv

FOLDER = SAMPLES / "6234acf"
every_game = pytest.mark.parametrize("name", NAMES)


def read(name):
    return json.loads((FOLDER / name).read_text())


def game_of(name):
    return find_game(f"{name}_v0").with_options()


def at_position(name):
    env = GameEnv(game_of(name))
    env.reset(options={"position": read(f"{name}_position.json")})
    return env


@every_game
def test_a_position_opens_whole(name):
    assert at_position(name).position().items() >= read(f"{name}_position.json").items()


@every_game
def test_a_policy_gives_the_logits_and_the_value_that_it_gave(name):
    views, expected = Views.of(at_position(name)), read("policy_outputs.json")[name]
    policy = load_policy(FOLDER / f"{name}_policy.npz", views.game)
    logits = policy.all_logits(views)[views.action_mask > 0]
    assert logits.tolist() == pytest.approx(expected["logits"], abs=1e-4)
    assert policy.values(views)[0] == pytest.approx(expected["value"], abs=1e-4)


@every_game
def test_a_model_takes_the_move_that_its_policy_likes_best(name):
    views, logits = Views.of(at_position(name)), read("policy_outputs.json")[name]["logits"]
    agent = load_agent(f"{FOLDER}/{name}_model.zip,trust=true,deterministic=true", views.game)
    place = np.flatnonzero(views.action_mask[0]).tolist().index(agent(views)[0])
    assert logits[place] == pytest.approx(max(logits), abs=1e-5)


def test_a_policy_with_a_users_network_plays(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    agent = f"{FOLDER}/own_network_policy.npz,network=own_network:Tiny"
    assert Match("card_battler_v0", [agent, "random"]).play(2).as_json()["games"] == 2


def test_a_checkpoint_resumes(tmp_path):
    game = game_of("champion")
    shutil.copy(FOLDER / "champion_checkpoint.npz", tmp_path / "checkpoint.npz")
    settings = {"layers": [8], "move_layers": [8], "num_envs": 16, "n_steps": 8, "snapshots": 1}
    plan = make_plan(game, steps=384, evaluation_games=2, settings=settings)
    progress = train(game, plan, tmp_path, resume=True)
    assert progress.steps >= 384
    assert 0 < progress.evaluations[0].steps <= 256


def test_a_tournament_gives_its_replays_and_is_finished_with_the_same_games(tmp_path):
    sample, plan = FOLDER / "tournament", read("tournament/tournament.json")
    replay, stored = tournament_replay(sample, 5), Replay.read(FOLDER / "replay.json")
    assert replay == stored.model_copy(update={"names": ("pretrained_v0", "random_v0")})
    for game in games_of(sample).itertuples():
        assert len(tournament_replay(sample, game.game).actions) == game.decisions
    folder = shutil.copytree(sample, tmp_path / "cup")
    with closing(sqlite3.connect(folder / "results.sqlite")) as database, database:
        database.execute("DELETE FROM lots WHERE at_table = 0")  # random against heuristic
    agents = [entry["agent"] for entry in plan["agents"]]
    standings = run_tournament("card_battler", agents, folder, games=4, resume=True)
    assert has_the_games_of(sample, folder)
    assert "pretrained_v0" in [agent["name"] for agent in standings["agents"]]
    assert standings["pairwise"] == read("tournament/standings.json")["pairwise"]


def test_a_replay_verifies():
    replay = Replay.read(FOLDER / "replay.json")
    replay.verify()
    assert list(replay.actions) == read("replay.json")["actions"]


def test_a_dataset_holds_games_that_play_again():
    dataset = Dataset(FOLDER / "dataset.parquet")
    rows, env = dataset.read(), GameEnv(dataset.game)
    assert (dataset.agents, dataset.seed, dataset.games) == (("pretrained_v0", "random_v0"), 4, 2)
    for row in range(len(dataset)):
        if rows["step"][row] == 0:
            env.reset(seed=rows["seed"][row])
        assert np.array_equal(env.state(), rows["state"][row])
        env.step(rows["action"][row])


def test_an_analysis_a_belief_and_a_ladder_open_whole():
    stored = read("analysis.json")
    for agent in stored["base"]["agents"] + stored["variant"]["agents"]:
        agent["name"] += "_v0"
    assert read_analysis(FOLDER) == stored | {"format": 2, "first_seed": stored["seed"]}
    game = game_of("champion")
    belief = load_belief(FOLDER / "champion_belief.npz", game)
    assert np.array_equal(belief.weights, shipped_belief(game).weights)
    pairings = read_ladder(FOLDER / "ladder.json").pairings
    expected = [one | {"release": "0.1.0"} for one in read("ladder.json")["pairings"]]
    assert [one.model_dump(mode="json") for one in pairings] == expected
