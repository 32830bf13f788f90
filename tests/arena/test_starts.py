"""A start reaches every way of playing, and every file that stores games."""

import json
import tomllib

import gymnasium
import numpy as np
import pytest

import touchline  # noqa: F401
from touchline.agents import load_agent
from touchline.agents.programs.protocol import TimeLimits, greeting
from touchline.agents.training import SelfPlay, make_plan
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.plan_file import plan_text
from touchline.arena.replay import Replay
from touchline.cli.main import main
from touchline.envs import card_battler_v0, fito_football_v0

START = [{"hands": [["Maestro", "Maestro"], None], "to_act": seat} for seat in range(2)]
GAME = card_battler_v0.GAME.with_options(start=START)


def tell_start(game):
    def agent(views):
        assert game.config.start is views.game.config.start is None
        return views.action_mask.argmax(axis=1)

    return agent


def test_the_learner_has_the_seat_whose_task_a_drill_is():
    env = gymnasium.make("touchline/FitoFootball-v0", start="keep_lead", actions="continuous")
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(8)} == {0}
    env = gymnasium.make("touchline/FitoFootball-v0", start="keep_lead", seat=1)
    assert env.reset(seed=0)[1]["seat"] == 1


def test_the_learner_has_the_first_decision_of_a_position():
    start = [{"period": "shootout", "starter": side} for side in range(2)]
    games = SelfPlay(card_battler_v0.GAME.with_options(start=start), 32, "heuristic", seed=0)
    assert set(games.seats) == {0, 1}
    assert not games.runner.states["steps"].any()
    assert np.array_equal(games.seat, games.seats)
    assert games.runner.seating.sum(axis=1).tolist() == [1] * 32


def test_a_training_run_scores_a_drill_by_the_share_that_is_passed():
    game = fito_football_v0.GAME.with_options(start="open_goal")
    heuristic = load_agent("heuristic", game)
    assert evaluate(game, heuristic, "heuristic", heuristic, 100, 0).score > 0.95


def test_a_plan_file_holds_positions_with_nulls():
    options = tomllib.loads(plan_text(GAME, make_plan(GAME, steps=1), 1, 1, "cpu"))["options"]
    assert GAME.from_dict(options).config.start == START


def test_a_replay_holds_its_start():
    game = fito_football_v0.GAME.with_options(start="shot", actions="continuous")
    replay = Replay.from_json(Replay.of(game, 3, [(0.0, 1.0, 0.0)]).to_json())
    replay.verify()
    assert (replay.options["start"], replay.result.ending[:5]) == ("shot", "drill")


def test_a_program_is_not_told_the_cards_of_a_start():
    assert json.loads(greeting(GAME, TimeLimits(None, None)))["options"]["start"] is None


@pytest.fixture
def start_file(tmp_path):
    (path := tmp_path / "start.json").write_text(json.dumps(START), encoding="utf-8-sig")
    return str(path)


def test_a_tournament_stores_its_start_and_keeps_it_from_the_entrants(tmp_path, start_file, capsys):
    out, agent = tmp_path / "out", f"{__name__}:tell_start"
    command = ["tournament", "card_battler", agent, "random", "--games", "4", "--out", str(out)]
    assert main([*command, "--start", start_file, "--workers", "1"]) == 0
    assert json.loads((out / "tournament.json").read_text())["options"]["start"] == START
    assert "forfeit" not in (out / "games.csv").read_text().partition("\n")[2]
    for path in (replays := list(out.rglob("replays/*.json"))):
        first = next(Replay.read(path).steps())
        assert first.position()["hands"][0] == ["Maestro", "Maestro"]
    assert replays


def test_a_recording_stores_its_start(tmp_path, start_file):
    pyarrow = pytest.importorskip("pyarrow.parquet")
    out = tmp_path / "games.parquet"
    command = ["record", "card_battler", "random", "random", "--games", "2", "--out", str(out)]
    assert main([*command, "--start", start_file]) == 0
    (header,) = (
        text for key, text in pyarrow.read_schema(out).metadata.items() if b"touchline" in key
    )
    assert json.loads(header)["options"]["start"] == START


def test_the_start_is_given_once(capsys):
    command = ["match", "fito_football", "random", "random", "--start", "shot"]
    assert main([*command, "--option", "start=wall"]) == 2
    assert "not both" in capsys.readouterr().err
