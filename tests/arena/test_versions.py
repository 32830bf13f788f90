"""Two versions of one game side by side, and the versioned names of the baselines."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.arena import contestants
from tests.toy import high_card, high_card_v1
from touchline.agents import load_agent
from touchline.agents.policy import Origin, read_origin
from touchline.agents.policy.features import Reader
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.single_seat.gymnasium import SingleSeatEnv
from touchline.arena import Match, run_tournament, tournament_replay
from touchline.cli.main import main
from touchline.envs.core.errors import OptionError

RANDOMS = ["random", "random"]


def save_policy(game, path):
    read, zero = Reader(game), np.zeros(1, np.float32)
    layers = [((np.zeros((n, 1), np.float32), zero),) for n in (read.view_size, read.move_size)]
    MoveScorerPolicy(read, *layers).save(path, Origin.of(game, "", 0))


@pytest.fixture(autouse=True)
def _a_run_for_each_version(toy_versions, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for game in toy_versions:
        save_policy(game.with_options(), f"v{game.version}/policy.npz")


@pytest.mark.parametrize(
    ("agent", "version"),
    [("random", 1), ("v0/policy.npz,temperature=0", 0), ("v0", 0), ("v1/policy.npz", 1)],
)
def test_a_bare_name_is_the_version_of_the_agents_files_or_else_the_newest(agent, version, capsys):
    agents, name = [agent, "random"], f"high_card_v{version}"
    assert Match("high_card", agents).game.version == version
    assert SingleSeatEnv("high_card", opponent=agent).game.version == version
    assert (
        run_tournament("high_card", {"a": agent, "b": "random"}, "a", games=2, seed=0)["game"]
        == name
    )
    for command in (["match"], ["tournament", "--out", "b"]):
        assert main([*command, "high_card", *agents, "--games", "2", "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["game"] == name


def test_files_of_two_versions_are_refused():
    with pytest.raises(OptionError, match=r"'v0/policy.npz' is of high_card_v0 and 'v1/policy"):
        Match("high_card", ["v0", "v1"])


def test_an_explicit_version_is_never_overridden():
    with pytest.raises(OptionError, match="trained for 'high_card_v0', not high_card_v1"):
        Match("high_card_v1", ["v0/policy.npz", "random"])
    run_tournament("high_card_v0", RANDOMS, "cup", games=2, seed=0)
    with pytest.raises(OptionError, match="version=0, not 1"):
        run_tournament("high_card_v1", RANDOMS, "cup", games=2, seed=0, resume=True)


def test_a_tournament_resumes_in_its_own_version(capsys):
    first = run_tournament("high_card_v0", RANDOMS, "cup", games=2, seed=0)
    assert run_tournament("high_card", RANDOMS, "cup", games=2, seed=0, resume=True) == first
    assert (
        main(
            [
                "tournament",
                "high_card",
                "random",
                "random",
                "--games",
                "2",
                "--out",
                "cup",
                "--resume",
                "--json",
            ]
        )
        == 0
    )
    assert json.loads(capsys.readouterr().out) == first
    assert tournament_replay("cup", 0).version == 0


def test_training_takes_the_version_of_its_opponent_and_of_its_checkpoint():
    line = "train high_card --steps 1 --eval-games 2 --threads 1 --out run --opponent v0"
    assert main(line.split()) == 0
    assert read_origin("run/policy.npz").version == 0
    line = "train {} --steps 1 --eval-games 2 --threads 1 --out other --opponent {}"
    assert main(line.format("high_card_v0", "random").split()) == 0
    Path("other/policy.npz").unlink()
    assert main([*line.format("high_card", "random_v0").split(), "--resume"]) == 0
    assert read_origin("other/policy.npz").version == 0


def test_a_heuristic_never_plays_in_a_game_that_has_none(monkeypatch):
    heuristic = load_agent("heuristic", high_card_v1.GAME.with_options())
    with pytest.raises(OptionError, match="high_card_v0 has no heuristic"):
        Match("high_card_v0", [heuristic, "random"]).play(1)
    run_tournament("high_card", ["heuristic", "random"], "cup", games=2, seed=0)
    monkeypatch.setattr(high_card_v1.GAME, "agents", None)
    with pytest.raises(OptionError, match="high_card_v1 has no heuristic"):
        tournament_replay("cup", 0)
    with pytest.raises(OptionError, match="high_card_v1 has no heuristic"):
        run_tournament("high_card", ["heuristic", "random"], "cup", games=2, seed=0, resume=True)


@pytest.mark.parametrize(("one", "other"), [("", "_v0"), ("_v0", "")])
def test_both_names_of_a_baseline_anchor_and_resume_a_tournament(one, other):
    first = run_tournament("high_card", [f"heuristic{one}", "random"], "cup", games=4, seed=0)
    agents = [f"heuristic{other}", f"random{other}"]
    again = run_tournament(
        "high_card", agents, "cup", games=4, seed=0, resume=True, anchor=agents[0]
    )
    assert (first["anchor"], again["anchor"]) == (None, "heuristic_v0")
    assert again["pairwise"] == first["pairwise"]


def test_a_registered_game_plays_the_same_in_workers_with_an_agent_in_its_own_process():
    agents = [contestants.first_legal, "heuristic", "v1"]
    here = run_tournament("high_card", agents, "here", games=8, seed=0)
    assert (here["games"], here["forfeits"]) == (24, [])
    assert run_tournament("high_card", agents, "there", games=8, seed=0, workers=2) == here


def test_a_game_that_no_other_process_can_import_plays_in_this_one_alone():
    game = type("InScript", (high_card.GAME,), {"__module__": "__main__"}).with_options()
    for agents, workers in ((RANDOMS, 2), ([contestants.first_legal, "random"], 1)):
        with pytest.raises(OptionError, match="cannot import __main__:InScript"):
            run_tournament(game, agents, "cup", workers=workers)
    assert not Path("cup").exists()
    assert run_tournament(game, RANDOMS, "cup", games=2, seed=0)["games"] == 2
