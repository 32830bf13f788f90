"""A class's competition: files and programs, some of them broken."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.agents.programs.helpers import STARTERS, command, unruly
from tests.arena.tournament.folders import games_of
from touchline.arena import run_tournament, tournament_replay
from touchline.arena.tournament.execution import forfeits
from touchline.arena.tournament.storage import logs
from touchline.arena.tournament.storage.folder import read_plan
from touchline.cli.main import main
from touchline.envs.core.errors import OptionError

pytestmark = pytest.mark.slow

HELPERS = {
    "first": "print('hello from first')\nmake = lambda game: lambda v: v.action_mask.argmax(1)",
    "wise": "from touchline.agents import load_agent\nmake = lambda g: load_agent('heuristic', g)",
    "torn": "import no_such_library",
}
FIRST, WISE, TORN = (f"entries/{name}/agent.py:factory" for name in HELPERS)


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name, helper in HELPERS.items():
        (folder := Path("entries", name)).mkdir(parents=True)
        (folder / "agent.py").write_text("from helper import make as factory\n")
        (folder / "helper.py").write_text(helper)
    Path("torn.npz").write_text("no policy")


def cup(*words):
    return main(
        ["tournament", "card_battler", *words, "--games", "6", "--seed", "1", "--out", "cup"]
    )


def standings():
    return json.loads(Path("cup/standings.json").read_text())


def test_every_entrant_that_fails_to_load_is_named_and_a_flag_lets_the_rest_play(capfd):
    broken = {
        TORN: "No module named 'no_such_library'",
        "torn.npz": "torn.npz",
        "heuristik": "did you mean 'heuristic'",
        "cmd:no-such-program": "there is no program",
        unruly("stillborn"): "exit status 1, after: no weights here",
    }
    agents = [TORN, FIRST, *[*broken][1:], WISE]
    assert cup(*agents) == 2
    *lines, last = [line for line in capfd.readouterr().err.splitlines() if "Compiling" not in line]
    assert all(cause in line for cause, line in zip(broken.values(), lines, strict=True))
    assert last == "touchline: 5 agents cannot be loaded; --skip-broken lets the others play"
    assert not Path("cup").exists()

    assert cup(*agents, "--skip-broken") == 0
    assert f"{TORN} was left out: " in capfd.readouterr().out
    first = standings()
    assert [(one["name"], one["score"]) for one in first["agents"]] == [(WISE, 1), (FIRST, 0)]
    assert [one["name"] for one in first["left_out"]] == [*broken]
    assert "no_such_library" in Path("cup/report.html").read_text()
    assert "hello from first" in Path("cup", logs.log_name(FIRST)).read_text()
    assert "Traceback" in Path("cup", logs.log_name(TORN)).read_text()

    Path("entries/torn/helper.py").write_text(HELPERS["first"])
    assert cup(*agents, "--resume") == 0
    assert standings() == first
    assert cup(*agents, "--add", "--skip-broken") == 0
    assert read_plan(Path("cup")).names == [FIRST, WISE, TORN]
    assert [one["name"] for one in standings()["left_out"]] == [*broken][1:]


def test_the_others_play_as_if_the_broken_had_not_been_named():
    settings = {"games": 4, "seed": 2, "gauntlet": True}
    agents = ["heuristic", "torn.npz", "random", "pretrained"]
    found = run_tournament(
        "card_battler", agents, "a", skip_broken=True, anchor="random", **settings
    )
    assert found["anchor"] == "random_v0"
    run_tournament("card_battler", [agents[0], *agents[2:]], "b", **settings)
    assert games_of(Path("a")).equals(games_of(Path("b")))
    for too_few in (agents[1:], agents[:2]):
        with pytest.raises(OptionError, match=r"torn\.npz"):
            run_tournament("card_battler", too_few, "c", skip_broken=True, **settings)


def test_programs_play_on_workers_and_one_that_only_writes_garbage_is_retired(monkeypatch):
    shutil.copy(STARTERS / "starter.py", "bot.py")
    monkeypatch.setattr(forfeits, "MAX_STOPPAGES", 2)
    agents = {
        "bot": command(sys.executable, "-S", "bot.py"),
        "noise": unruly("garbage"),
        "r": "random",
    }
    settings = {"games": 4, "seed": 1, "game_clock": 99, "resume": True}
    first = run_tournament("card_battler", agents, "a", **settings)
    assert {one["name"]: one["forfeits"] for one in first["agents"]} == {
        "bot": 0,
        "noise": 8,
        "r": 0,
    }
    assert first["forfeits"][0]["reason"].startswith("retired: it wrote 'thinking...'")
    tournament_replay("a", 4).verify()
    with pytest.raises(OptionError, match="game_clock=99"):
        run_tournament("card_battler", agents, "a", **settings | {"game_clock": 9})
    del agents["noise"]
    alone, shared = (
        run_tournament("card_battler", agents, f"w{n}", workers=n, **settings) for n in (1, 2)
    )
    assert alone == shared
    Path("bot.py").write_text(Path("bot.py").read_text().replace("min(", "max("))
    with pytest.raises(OptionError, match=r"the file 'bot\.py' has changed"):
        run_tournament("card_battler", agents, "w1", **settings)


def test_a_programs_own_log_among_its_words_is_not_its_code():
    Path("heard").write_text("")
    agents = [unruly("echo", "heard"), "random"]
    first = run_tournament("card_battler", agents, "cup", games=2)
    assert run_tournament("card_battler", agents, "cup", games=2, resume=True) == first


def test_a_log_stops_at_its_limit_and_stays_in_its_folder(tmp_path):
    for _ in range(3):
        logs.Logs(tmp_path).add({"../../é": bytes(400_000), "../../è": b"x", "quiet": b""})
    logs.Logs(tmp_path).add({"../../é": b"more"})
    small, full = sorted((path.read_bytes() for path in (tmp_path / "logs").iterdir()), key=len)
    assert (small, len(full)) == (b"xxx", logs.MAX_LOG_BYTES)
    assert full.endswith(b"has reached its limit of 1,000,000 bytes.]\n")
