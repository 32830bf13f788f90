"""The one-file algorithms and the attention network, as their docstrings run them."""

import ast
import runpy
import sys
from pathlib import Path

import pytest
import torch

from touchline.agents import TorchNetwork, load_agent, read_origin
from touchline.agents.training import make_plan, train
from touchline.arena import Match, run_tournament
from touchline.envs import find_game

ROOT = Path(__file__).parents[1]
GAME = find_game("card_battler").with_options()
ALGORITHMS = ["ppo", "deep_monte_carlo", "nfsp"]
SHORT = {"NUM_ENVS": 32, "BATCH_SIZE": 16, "CAPACITY": 64}
SHORT |= dict.fromkeys(["ROUNDS_A_SNAPSHOT", "ROUNDS_A_REPORT"], 3) | {"STEPS_A_REPORT": 30}


@pytest.fixture(autouse=True)
def _as_in_a_clone(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


@pytest.mark.parametrize("name", [*ALGORITHMS, "attention"])
def test_an_example_is_short_and_imports_only_public_names(name):
    text, api = (ROOT / "examples" / f"{name}.py").read_text(), ROOT / "docs/reference/api.md"
    assert len(text.splitlines()) < 200
    public = api.read_text().splitlines()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("touchline"):
            lines = [line for line in public if line.startswith(f"from {node.module} import")]
            assert {one.name for one in node.names} <= {*" ".join(lines).replace(",", " ").split()}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_an_algorithm_learns_briefly_and_its_agent_enters_a_tournament(
    name, tmp_path, monkeypatch, capsys
):
    main = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["main"]
    ticks, rounds = iter(range(10**6)), 40 if name == "nfsp" else 5
    clock = type("Clock", (), {"monotonic": staticmethod(lambda: 60 * next(ticks))})
    main.__globals__.update(SHORT, time=clock)
    out = tmp_path / "agent.npz"
    monkeypatch.setattr(sys, "argv", [name, "--minutes", str(rounds), "--out", str(out)])
    main()
    assert "against heuristic" in capsys.readouterr().out
    assert read_origin(out).steps > 0

    agent = f"{out},network=examples.{name}:Network"
    torch.manual_seed(0)
    untrained = TorchNetwork(GAME, main.__globals__["Network"]).policy().arrays()
    learned = load_agent(agent, GAME).arrays()["module/move.weight"]
    assert (learned != untrained["module/move.weight"]).any()
    if name == ALGORITHMS[0]:
        run_tournament(GAME, [agent, "random"], tmp_path / "league", games=2, workers=1, seed=0)
    assert Match(GAME, [agent, "random"]).play(2).as_json()["games"] == 2


def test_the_attention_network_trains_and_plays_at_another_table(tmp_path):
    network, small = "examples.attention:Attention", {"num_envs": 8, "n_steps": 4}
    plan = make_plan(GAME, steps=64, evaluation_games=2, network=network, settings=small)
    assert train(GAME, plan, tmp_path / "run").steps == 64
    agent = f"{tmp_path / 'run'},network={network},any_options=true"
    assert Match(GAME.with_options(players=4), [agent, "random"]).play(2).as_json()["games"] == 2
