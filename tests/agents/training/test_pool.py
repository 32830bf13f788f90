"""Several opponents in one run: how they are named, drawn, scored and favoured."""

import csv
import shlex
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.agents.policy.test_policy import GAME, SAMPLE
from touchline.agents import load_agent
from touchline.agents.training import SelfPlay, make_plan, run, train
from touchline.agents.training.learner import Learner
from touchline.agents.training.plan_file import read_plan
from touchline.agents.training.workers.protocol import ALONE
from touchline.envs.core.errors import OptionError
from touchline.envs.core.thread_pool import ONE_THREAD

SIZES = {"num_envs": 16, "n_steps": 64}


@pytest.fixture(autouse=True)
def _folders_of_policies(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "EVALUATIONS", 1)
    for name in "old/a.npz", "old/b.npz", "first/policy.npz", "first/snapshots/1.npz":
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(SAMPLE, name)
    Path("empty").mkdir()


def plan_of(opponent, rounds=1, **settings):
    given = {"evaluation_games": 2, "settings": SIZES | settings}
    return make_plan(GAME, steps=1024 * rounds, opponent=opponent, **given)


def lowest(views):
    return views.action_mask.argmax(axis=1)


@pytest.mark.parametrize(
    ("given", "weights"),
    [
        (["Self", "random, weight = 3"], {"self": 1, "random_v0": 3}),
        (["search,weight=2,simulations=4", "self"], {"search_v0,simulations=4": 2, "self": 1}),
        (
            ["old,weight=3", "first"],
            {str(Path("old/a.npz")): 1.5, str(Path("old/b.npz")): 1.5, "first": 1},
        ),
        ([(lowest, 0.5), lowest], {"function lowest": 0.5, "function lowest #2": 1}),
        ((Path("old/a.npz"), 2), {str(Path("old/a.npz")): 2}),
        (
            ["cmd:bot a,weight=2,b", "cmd:bot 'a,weight=2'", "cmd:bot,weight=3"],
            {"cmd:bot a,weight=2,b": 1, "cmd:bot 'a,weight=2'": 1, "cmd:bot": 3},
        ),
        ("self,weight=2", {"self": 2}),
        ("mine:factory,weight=7", {"mine:factory,weight=7": 1}),
    ],
)
def test_opponents_are_names_folders_and_functions_with_weights(given, weights):
    assert plan_of(given).opponents == weights


@pytest.mark.parametrize(
    ("given", "settings", "cause"),
    [
        ([], {}, "list of opponents is empty"),
        (["random", "random_v0"], {}, "given twice"),
        *(([f"random,weight={w}", "self"], {}, "must be above 0") for w in (0, -1, "x", "nan", "")),
        (["empty", "self"], {}, "holds no policy"),
        ([3, "self"], {}, "a name, a path or a function"),
        (["nobody", "self"], {}, "unknown agent"),
        ([f"search,simulations={n}" for n in range(129)], {}, "at most 128"),
        (["random", "self"], {"pfsp": 2}, "pfsp has no effect"),
        (["random", "self"], {"snapshots": 2}, "snapshots has no effect"),
    ],
)
def test_a_bad_pool_is_refused_with_its_cause(given, settings, cause):
    with pytest.raises(OptionError, match=cause):
        plan_of(given, **settings)


def test_games_follow_the_weights_and_each_opponent_is_asked_only_about_its_own():
    asked = [set(), set(), set()]

    def noting(episodes):
        return lambda views: episodes.update(views.episode.tolist()) or lowest(views)

    games = SelfPlay(GAME, 256, [*map(noting, asked)], 0, weights=[3, 1, 0], teacher="heuristic")
    for _ in range(150):
        games.advance(games.advice())
    played, points = games.take_scores()
    assert played[0] / played.sum() == pytest.approx(0.75, abs=0.06)
    assert (played[2], asked[2], asked[0] & asked[1]) == (0, set(), set())
    assert played.sum() == games.take_totals()["games"] > 400
    assert (points[:2] / played[:2] > 0.9).all()
    assert not games.take_scores()[0].any()
    for weights in [1, 1], [0, 0, 0], [1, -1, 1], [1, np.nan, 1], "abc":
        with pytest.raises(OptionError, match="weights must be 3 numbers"):
            games.set_weights(weights)


def test_pfsp_moves_games_to_the_opponent_that_wins_and_leaves_self_play_its_share():
    plan = plan_of(["self,weight=2", "random", "pretrained"], pfsp=2, num_envs=256)
    learner = Learner(GAME, plan, torch.device("cpu"), ONE_THREAD)
    (games := learner.games).reset(0)
    for _ in range(4):
        met = Counter(games._met.tolist())
        for _ in range(100):
            games.advance(games.advice())
        figures = learner.pool.after_round(games, ALONE)
    assert figures["pool/random_v0"] > 0.9 > 0.4 > figures["pool/pretrained_v2"]
    assert figures["pool_share/pretrained_v2"] > 0.45
    assert figures["pool_share/pretrained_v2"] + figures["pool_share/random_v0"] == pytest.approx(
        0.5
    )
    assert met[2] > 5 * met[1]


def test_a_run_logs_each_score_writes_its_pool_and_resumes_only_with_the_same():
    pool = ["self", "random,weight=0.5", "old"]
    train(GAME, plan := plan_of(pool, 2), "run")
    with open("run/metrics.csv", newline="") as file:
        logged = {name for name in next(csv.reader(file)) if name.startswith("pool/")}
    assert logged == {f"pool/{name}" for name in plan.opponents} - {"pool/self"}
    assert plan_of(read_plan("run/plan.toml").opponent).opponents == plan.opponents
    with pytest.raises(OptionError, match=r"cannot resume.*opponent="):
        train(GAME, plan_of(["self", "random", "old"], 3), "run", resume=True)
    assert train(GAME, plan_of(pool, 3), "run", resume=True).steps == 3 * 1024


def test_a_function_plays_in_every_worker_and_is_refused_once_it_has_changed():
    def agent_of(name):
        return lambda views: load_agent(name, views.game)(views)

    progress = train(GAME, plan_of([agent_of("random"), "self"]), "run", workers=2)
    assert progress.evaluations[-1].scores[-1].opponent == "function <lambda>"
    with pytest.raises(OptionError, match="function <lambda> has changed"):
        train(GAME, plan_of([agent_of("heuristic"), "self"], 2), "run", resume=True)
    assert train(GAME, plan_of([agent_of("random"), "self"], 2), "run", resume=True).done == 1


def test_a_programs_own_log_does_not_stop_a_resume_but_its_script_does():
    starter = (Path(__file__).parents[3] / "examples/programs/starter.py").read_text()
    Path("bot.py").write_text(f"open('bot.log', 'a').write('.')\n{starter}")
    Path("bot.log").touch()
    pool = ["self", f"cmd:{shlex.quote(sys.executable)} bot.py bot.log"]
    for rounds in 1, 2, 3:
        assert train(GAME, plan_of(pool, rounds), "run", resume=True).done == 1
    Path("bot.py").write_text(starter)
    with pytest.raises(OptionError, match=r"bot\.py' has changed"):
        train(GAME, plan_of(pool, 4), "run", resume=True)
