"""Each entrant in its own processes. Chunks are played directly, to share one template."""

import json
import os
from collections import defaultdict

import psutil
import pytest

from tests.agents.programs.helpers import transcript, unruly
from tests.arena.contestants import Reporter, first_legal, is_running
from touchline.arena.tournament.entrants import enter
from touchline.arena.tournament.execution import forfeits, pool, template
from touchline.arena.tournament.execution.agent_process import Run
from touchline.arena.tournament.execution.jobs import compile_ahead, play_chunk
from touchline.arena.tournament.schedule import Chunk
from touchline.envs import card_battler_v0
from touchline.envs.core.support.release import RELEASE

pytestmark = pytest.mark.slow

OWN = "tests.arena.contestants"


@pytest.fixture(scope="module", autouse=True)
def no_process_is_left():
    yield
    pool.end_processes()


def play(agent, games=8, seconds=30, clock=None, rival="random", **options):
    game = card_battler_v0.GAME.with_options(**options)
    entrants, _ = enter([agent, rival], game, clocked=True)
    compile_ahead(game, entrants)
    run = Run(repr((seconds, clock, options)), RELEASE, game, seconds, os.getcwd(), clock)
    return play_chunk(run, Chunk((0, 1), games, seed=7), dict(enumerate(entrants)))


def notes(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module", params=[2, 4])
def reports(request, tmp_path_factory):
    """What the same agent noted in its own processes, and beside the true games."""
    folder, options = tmp_path_factory.mktemp("notes"), {"players": request.param, "max_steps": 40}
    assert play(f"{OWN}:Reporter,note={folder / 'a'}", 4, **options).outcome.forfeits() == {}
    game = card_battler_v0.GAME.with_options(**options)
    agents = {
        0: Reporter(game, folder / "b"),
        1: enter(["random"] * 2, game, False)[0][0].load(game),
    }
    Chunk((0, 1), 4, seed=7).dealt(game, agents).run()
    return game, notes(folder / "a"), notes(folder / "b")


def test_views_give_all_that_they_give_beside_the_true_games(reports):
    _, apart, beside = reports
    given = [
        {note["seed"]: note["given"] for note in one if "seed" in note} for one in (apart, beside)
    ]
    assert given[0] == given[1]
    assert len(given[0]) > 40


def test_no_process_has_two_seats_of_a_deal_and_each_hears_its_ends(reports):
    game, apart, _ = reports
    episodes, ends = defaultdict(set), defaultdict(list)
    for note in apart:
        if "seat" in note:
            episodes[note["pid"]].add(note["episode"])
        else:
            ends[note["pid"]].append(note["episode"])
    assert os.getpid() not in episodes
    assert [len(own) for own in episodes.values()] == [2] * game.seats  # one for each deal
    assert {pid: sorted(own) for pid, own in episodes.items()} == {
        pid: sorted(own) for pid, own in ends.items()
    }


def test_a_cheat_never_holds_both_hands_of_a_deal(tmp_path):
    def cheat(views):
        with open(tmp_path / str(os.getpid()), "a") as note:
            print(*views.seat[views.first], end=" ", file=note)
        return first_legal(views)

    play(cheat, games=2)
    assert sorted(path.read_text().split() for path in tmp_path.iterdir()) == [["0"], ["1"]]


def test_views_that_were_kept_still_tell_of_their_own_moment():
    assert play(f"{OWN}:looking_back", games=4).outcome.forfeits() == {}


def test_a_system_that_cannot_fork_plays_the_same_games(monkeypatch):
    forked = play(f"{OWN}:moody,seed=1", games=2)
    pool.end_processes()
    monkeypatch.setattr(template, "CAN_FORK", False)
    assert play(f"{OWN}:moody,seed=1", games=2) == forked
    assert b"moody is here" in forked.error_output[f"{OWN}:moody,seed=1"]
    pool.end_processes()


@pytest.mark.parametrize(
    "limits", [{"MOST_PROCESSES": 3}, {"_ALL_WORKERS_BYTES": 0, "_LEAST_BYTES": 0}]
)
def test_idle_processes_make_room_and_change_no_game(limits, monkeypatch):
    def alive():
        return [psutil.Process(one.pid) for one in pool._thread.pool._processes.values()]

    first = play(f"{OWN}:moody,seed=2", 2, rival=f"{OWN}:cached")
    before = alive()
    for name, value in limits.items():
        monkeypatch.setattr(pool, name, value)
    play(f"{OWN}:moody,seed={len(limits) + 2}", 2, rival=f"{OWN}:moody,seed={len(limits) + 4}")
    assert len(before) >= 4
    assert len(alive()) <= 3
    assert not any(map(is_running, before))
    assert play(f"{OWN}:moody,seed=2", 2, rival=f"{OWN}:cached").outcome == first.outcome


def test_an_agent_that_does_not_load_again_loses_only_its_games(tmp_path):
    reasons = play(f"{OWN}:loads_once,marker={tmp_path / 'a'}").outcome.forfeits()
    assert len(reasons) == 8
    assert all("did not load again" in why and "licence" in why for why in reasons.values())


RARELY = 97


@pytest.mark.parametrize(
    ("fault", "reason", "output"),
    [
        ("garbage", "garbage: it wrote 'thinking...'", b""),
        ("flood", "garbage: it wrote a line of over", b""),
        ("crash", "crash: its process ended with exit status 1", b"out of cheese"),
        ("silence", "timeout: no move within 0.5 s", b""),
        ("shout", "timeout: no move within 0.5 s", b"bytes are left out"),
    ],
)
def test_a_programs_fault_costs_only_the_games_in_which_it_happens(fault, reason, output):
    seconds = 0.5 if "timeout" in reason else 30
    masked = play(unruly("mask", RARELY), games=3).outcome
    outcome, said = play(unruly(fault, RARELY), games=3, seconds=seconds)
    assert 0 < len(masked.forfeits()) < 3
    assert outcome.forfeits().keys() == masked.forfeits().keys()
    assert all(why.startswith(reason) for why in outcome.forfeits().values())
    assert (
        outcome.rows()[["winners", "steps"]].tolist()
        == masked.rows()[["winners", "steps"]].tolist()
    )
    assert output in (text := b"".join(said.values()))
    assert len(text) < 70_000


@pytest.mark.parametrize("agent", [unruly("slow"), f"{OWN}:by_the_clock,seconds=0.04"])
def test_the_game_clock_adds_up_moves_that_are_each_in_time(agent):
    outcome = play(agent, games=4, clock=0.1).outcome
    assert list(outcome.forfeits().values()) == ["clock: it used up its 0.1 s for the game"] * 4


def test_silence_is_waited_for_only_while_the_clock_lasts(monkeypatch):
    monkeypatch.setattr(forfeits, "_GRACE_SECONDS", 0.01)
    outcome = play(unruly("silence"), games=1, clock=0.1).outcome
    assert outcome.forfeits() == {0: "timeout: no move before its clock ran out"}


def test_a_program_is_told_its_limits_its_clock_and_its_ends(tmp_path):
    outcome = play(unruly("echo", path := tmp_path / "heard"), games=2, clock=500).outcome
    pool.end_processes()
    assert outcome == play(first_legal, games=2).outcome
    hellos = transcript(path, "hello")
    assert [(one["move_timeout"], one["game_clock"]) for one in hellos] == [(30, 500)] * 2
    clocks = [message["decisions"][0]["clock"] for message in transcript(path, "decide")]
    assert clocks[0] == 500 > min(clocks) > 0
    assert len(transcript(path, "end")) == len(transcript(path, "exit")) == 2
