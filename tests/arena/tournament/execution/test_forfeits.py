"""Chunks are played directly, so that the tests share the agents' processes."""

import os

import pytest

from touchline.arena import run_tournament, tournament_replay
from touchline.arena.tournament.entrants import enter
from touchline.arena.tournament.execution import forfeits
from touchline.arena.tournament.execution.agent_process import Run
from touchline.arena.tournament.execution.jobs import compile_ahead, play_chunk
from touchline.arena.tournament.execution.pool import end_processes
from touchline.arena.tournament.schedule import Chunk
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.release import RELEASE

pytestmark = pytest.mark.slow

OWN = "tests.arena.contestants"
RARELY = "one_in=307"


@pytest.fixture(scope="module")
def play():
    def play(agent, seconds=30, **options):
        game = card_battler_v0.GAME.with_options(**options)
        entrants, _ = enter([f"{OWN}:{agent}", "random"], game, clocked=True)
        compile_ahead(game, entrants)
        run = Run(repr((seconds, options)), RELEASE, game, seconds, os.getcwd())
        return play_chunk(run, Chunk((0, 1), 16, seed=7), dict(enumerate(entrants))).outcome

    yield play
    end_processes()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("range", "illegal: action -1 is outside"),
        ("raise", "error: ZeroDivisionError: division by zero"),
        ("exit", "error: SystemExit"),
        ("crash", "crash: its process ended with exit status 3"),
        ("hang", "timeout: no move within 1 s"),
    ],
)
def test_a_fault_costs_only_the_games_in_which_it_happens(play, fault, reason):
    masked = play(f"faulty,fault=mask,{RARELY}")
    outcome = play(f"faulty,fault={fault},{RARELY}", seconds=1 if fault == "hang" else 30)
    assert 0 < len(outcome.forfeits()) < 8
    assert outcome.forfeits().keys() == masked.forfeits().keys()
    for row, found in outcome.forfeits().items():
        assert found.startswith(reason)
        assert "is not legal" in masked.forfeits()[row]
        assert outcome.rows()["winners"][row] == 0b10 >> outcome.rows()["seat"][row]
    for column in ("winners", "ending", "steps"):
        assert outcome.rows()[column].tolist() == masked.rows()[column].tolist()


def test_the_option_to_replace_illegal_actions_holds(play):
    assert len(play("faulty,fault=mask").forfeits()) == 16
    assert play("faulty,fault=mask", on_illegal="random").forfeits() == {}


def test_a_failure_that_does_not_repeat_costs_one_game(play, tmp_path):
    assert len(play(f"once,marker={tmp_path / 'a'},fault=raise").forfeits()) == 1


def test_a_kill_from_outside_costs_nothing(play, tmp_path):
    agent = f"once,marker={tmp_path / 'a'},fault=kill"
    killed = play(agent)
    assert (tmp_path / "a").exists()
    assert killed.forfeits() == {}
    assert killed == play(agent)


def test_the_timeout_is_for_each_move_and_not_for_a_batch(play):
    assert play("slow_to_start,seconds=0.15", seconds=1, max_steps=4).forfeits() == {}


def test_an_agent_that_keeps_crashing_is_not_asked_game_after_game(play, monkeypatch):
    monkeypatch.setattr(forfeits, "MAX_STOPPAGES", 1)
    reasons = play("faulty,fault=crash", max_steps=1).forfeits().values()
    asked = ["not asked" not in reason for reason in reasons]
    assert (len(asked), sum(asked)) == (8, 2)  # once in each rotation


def test_an_agent_that_always_hangs_is_retired(tmp_path, monkeypatch):
    monkeypatch.setattr(forfeits, "MAX_STOPPAGES", 1)
    agents = {"stuck": f"{OWN}:faulty,fault=hang", "random": "random"}
    standings = run_tournament(
        "card_battler", agents, tmp_path, games=2000, seed=0, move_timeout=0.2
    )
    assert [(a["score"], a["forfeits"]) for a in standings["agents"]] == [(1, 0), (0, 2000)]
    replay = tournament_replay(tmp_path, 1999)
    replay.verify()
    assert replay.result.forfeit.startswith("retired: no move within 0.2 s")


def test_an_agent_that_cannot_be_loaded_is_reported_before_any_game(tmp_path):
    with pytest.raises(OptionError, match="failed to start: KeyError"):
        run_tournament(
            "card_battler", ["random", "tests.agents.own_agents:failing"], tmp_path / "a"
        )
    assert list(tmp_path.iterdir()) == []


def test_a_chunk_is_the_same_in_a_used_process_and_in_a_new_one(play):
    play("cached")
    used = play("cached")
    end_processes()
    assert play("cached") == used
