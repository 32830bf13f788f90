"""A league's generations, draws, findings and report, and what it survives."""

import json
import shutil
from pathlib import Path

import pytest

from tests.agents.policy.test_policy import GAME
from tests.agents.training.test_resuming import Killed
from tests.samples import SAMPLES
from tests.toy import high_card
from touchline.agents.policy import read_origin
from touchline.agents.training import run
from touchline.arena import run_league
from touchline.arena.league import generation
from touchline.arena.league.draws import pool_of, weights_for
from touchline.arena.league.findings import cycles_of, shifts_of
from touchline.arena.league.record import League, Rules, read_league
from touchline.cli.main import main
from touchline.envs.core.errors import OptionError

SMALL = {"steps": 512, "generations": 2, "games": 4, "exploiting": 0.5, "self_play": 0.7}
SMALL["settings"] = {
    "num_envs": 16,
    "n_steps": 4,
    "layers": [4],
    "move_layers": [4],
    "optimizer": "adam",
}
TOY = high_card.GAME.with_options()
RULES = Rules(generations=2, draw="win_rate", self_play=0.5, exploiting=0.2, games=4)


@pytest.fixture(autouse=True)
def _quick_runs_in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "EVALUATIONS", 1)
    monkeypatch.setattr(run, "draw_curve", lambda *_: None)
    monkeypatch.setattr("touchline.arena.league.findings._STEPS", 10)
    monkeypatch.setattr("touchline.agents.training.ppo.networks.move_scorer._SAMPLE_STEPS", 8)


def standings_of(scores, nash=(0, 0, 0), margin=0.05):
    cells = [[s and {"score": s, "low": s - margin, "high": s + margin} for s in r] for r in scores]
    agents = [{"name": name, "nash": share} for name, share in zip("abc", nash, strict=True)]
    return {"agents": agents, "pairwise": cells}


CYCLE = [[None, 0.8, 0.4], [0.2, None, 0.7], [0.6, 0.3, None]]


def test_a_cycle_counts_only_if_every_interval_is_clear():
    assert cycles_of(standings_of(CYCLE)) == [[("a", "b", 0.8), ("b", "c", 0.7), ("c", "a", 0.6)]]
    assert cycles_of(standings_of(CYCLE, margin=0.15)) == []
    assert cycles_of(standings_of([[None, 0.8, 0.9], [0.2, None, 0.7], [0.1, 0.3, None]])) == []


def test_opponents_are_drawn_by_their_wins_or_by_the_nash_mixture():
    standings, nash = (
        standings_of(CYCLE, (0.75, 0, 0.25)),
        RULES.model_copy(update={"draw": "nash"}),
    )
    by_wins = {"self": 0.5, "c": 0.36 / 1.3, "a": 0.25 / 1.3, "b": 0.04 / 1.3}
    assert pool_of(weights_for("a", standings, RULES), RULES) == pytest.approx(by_wins)
    assert pool_of(weights_for("a", standings, nash), nash) == {"self": 0.5, "a": 0.375, "c": 0.125}


def test_shifts_name_the_moves_in_which_two_agents_differ(monkeypatch):
    monkeypatch.setattr("touchline.arena.league.findings._STEPS", 60)
    assert shifts_of(GAME, "heuristic", "heuristic", 0) == ()
    shifts = {one.move: one for one in shifts_of(GAME, "random", "heuristic", 0)}
    assert len(shifts) == 3
    assert all(abs(one.exploiter - one.main) > 0.2 for one in shifts.values())


def test_each_generation_adds_a_main_policy_and_its_exploiter_which_the_next_one_meets():
    shutil.copy(SAMPLES / "policy_format_2.npz", name := "a&amp;b.npz")
    league = run_league(GAME, "league", **SMALL, members=["random", f"{name},weight=3"])
    first, second = league.generations
    assert first.pool == pytest.approx({"self": 0.7, name: 0.225, "random_v0": 0.075})
    assert {*second.pool} == {"self", name, "random_v0", "main_01", "exploiter_01"}
    assert (first.steps, second.steps, second.exploit.found.opponent) == (128, 256, "main_02")
    assert read_origin("league/members/exploiter_02.npz").steps == 128
    assert Path("league/policy.npz").read_bytes() == Path("league/members/main_02.npz").read_bytes()
    standings = json.loads(Path("league/tournament/standings.json").read_text())
    assert (len(standings["agents"]), standings["games"]) == (6, 15 * 4)
    assert read_league(Path("league")).generations == league.generations
    page = Path("league/report.html").read_text(encoding="utf-8")
    assert "a&amp;amp;b.npz" in page
    assert name not in page


def test_the_first_generation_meets_every_member():
    members = [f"search_v0,simulations={n}" for n in range(1, 10)]
    league = run_league(GAME, "league", **SMALL, members=members, stop=lambda: True)
    assert [*league.next_pool] == ["self", *members]


def test_a_member_may_be_a_runs_folder_and_have_a_name_that_the_standings_shorten():
    (folder := Path("cafe\u0301")).mkdir()
    shutil.copy(SAMPLES / "policy_format_2.npz", folder / "policy.npz")
    members = [str(folder), f"{folder}/policy.npz,temperature=0.5{'0' * 200}"]
    league = run_league(GAME, "league", **SMALL | {"exploiting": 0}, members=members)
    assert {*league.generations[1].pool} == {"self", *members, "main_01"}


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (generation.Running, "keep"),
        (generation, "shifts_of"),
        (generation, "weights_for"),
        (League, "write"),
    ],
)
def test_a_league_that_is_killed_between_two_steps_ends_as_an_unbroken_one(
    monkeypatch, owner, step
):
    whole, usual, calls = run_league(TOY, "whole", **SMALL), getattr(owner, step), []

    def killing(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise Killed
        return usual(*arguments)

    monkeypatch.setattr(owner, step, killing)
    with pytest.raises(Killed):
        run_league(TOY, "killed", **SMALL)
    Path("killed").rename("moved")
    assert run_league(TOY, "moved", **SMALL, resume=True).generations == whole.generations
    games = [Path(folder, "tournament/games.csv").read_bytes() for folder in ("whole", "moved")]
    assert games[0] == games[1]
    assert read_origin("moved/policy.npz").steps == 256


def test_a_league_stops_on_request_and_goes_on_only_as_it_began():
    seen = [0]
    stopped = run_league(
        GAME,
        "league",
        **SMALL,
        watch=lambda _, done: seen.append(done),
        stop=lambda: seen[-1] > 0.6,
    )
    assert (len(stopped.generations), stopped.is_finished, seen) == (1, False, sorted(seen))
    for change, cause in (
        ({}, "already holds a league"),
        ({"resume": True, "steps": 1024}, "steps=512, not 1024"),
        ({"resume": True, "draw": "nash"}, "draw='win_rate', not 'nash'"),
        ({"resume": True, "members": ["random"]}, "'heuristic_v0', not 'random_v0'"),
    ):
        with pytest.raises(OptionError, match=cause):
            run_league(GAME, "league", **SMALL | change)
    assert run_league(GAME, "league", **SMALL, resume=True).is_finished


def test_a_stored_league_goes_on_and_cannot_name_an_agent_of_its_own():
    shutil.copytree(SAMPLES / "league_format_1", "league")
    text = (path := Path("league/league.json")).read_text()
    path.write_text(text.replace('"next_pool": {', '"next_pool": {"cmd:touch ran": 1, '))
    with pytest.raises(OptionError, match="is damaged"):
        run_league(GAME, "league", **SMALL, resume=True)
    path.write_text(text)
    first = read_league(Path("league")).generations
    assert run_league(GAME, "league", **SMALL, resume=True).generations[:-1] == first


@pytest.mark.parametrize(
    ("game", "more"),
    [
        (high_card.GAME.with_options(players=3), {"draw": "nash"}),
        (GAME.with_options(players=4), {"exploiting": 0, "self_play": 0}),
    ],
)
def test_it_works_at_other_tables(game, more):
    league = run_league(game, "league", **SMALL | more)
    assert [sum(one.pool.values()) for one in league.generations] == pytest.approx([1, 1])
    members = sorted(path.stem for path in Path("league/members").iterdir())
    assert members == sorted(league.members(2))


def test_a_generation_without_a_round_of_its_own_is_pointed_out():
    with pytest.warns(UserWarning, match="main_02 has not learned since main_01"):
        run_league(TOY, "league", **SMALL | {"steps": 1, "exploiting": 0})


@pytest.mark.parametrize(
    ("budget", "count"), [({"minutes": 5}, 3), ({"minutes": 600}, 12), ({"steps": 1}, 2)]
)
def test_the_generations_follow_the_budget(budget, count):
    league = run_league(TOY, "league", **budget, settings=SMALL["settings"], stop=lambda: True)
    assert (league.rules.generations, league.generations) == (count, ())


def test_the_command_trains_a_users_network(capsys):
    network = "tests.agents.training.networks:Flat"
    flags = "--steps 128 --generations 1 --games 2 --workers 1 --set num_envs=16 --set n_steps=4"
    assert main(f"league card_battler {flags} --network {network} --out league".split()) == 0
    assert f"policy.npz,network={network}; see report.html" in capsys.readouterr().out
    assert "--self-play 0.8" in read_origin("league/members/exploiter_01.npz").command


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"generations": 0}, "generations"),
        ({"draw": "elo"}, "draw"),
        ({"self_play": 1}, "self_play"),
        ({"members": ["self"]}, "not self"),
        ({"members": ["missing.npz"]}, "missing.npz"),
        ({"workers": 99}, "cannot share"),
        ({"minutes": 1}, "either minutes or steps"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(change, cause):
    with pytest.raises(OptionError, match=cause):
        run_league(GAME, "league", **SMALL | change)
    assert not Path("league").exists()


def test_a_folder_with_other_files_of_the_same_names_is_left_alone():
    Path("mine").mkdir()
    Path("mine/policy.npz").write_text("mine")
    with pytest.raises(OptionError, match=r"already holds policy\.npz"):
        run_league(GAME, "mine", **SMALL, resume=True)
    assert [path.name for path in Path("mine").iterdir()] == ["policy.npz"]
