import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.games import NAMES
from touchline.cli.main import COMMANDS, _parser, main
from touchline.envs import catalog

every_game = pytest.mark.parametrize("name", NAMES)


def test_list_names_every_game(touchline):
    assert [game["name"] for game in touchline("list --json")["games"]] == list(NAMES)
    assert all(name in touchline("list") for name in NAMES)


def test_list_tells_versions_apart_and_names_the_baselines_that_each_has(touchline, toy_versions):
    games = {(game["name"], game["version"]): game for game in touchline("list --json")["games"]}
    assert games["high_card", 0]["baselines"] == ["random_v0", "search_v0"]
    assert games["high_card", 1]["baselines"] == ["random_v0", "heuristic_v0", "search_v0"]
    assert games["booked", 0]["baselines"][-1] == games["booked", 0]["strongest"] == "expert_v1"
    rows = [line.split() for line in touchline("list").splitlines()]
    assert ["high_card_v0", "random_v0,", "search_v0", "search_v0"] in rows
    assert touchline("list high_card --json")["id"] == "touchline/high_card-v1"


@pytest.mark.parametrize("broken", ["module", "agents"])
def test_list_and_bench_go_on_without_a_game_that_fails_to_load(
    touchline, toy_versions, monkeypatch, broken
):
    monkeypatch.setattr(catalog, "_games", {k.versioned_name(): k for k in toy_versions})
    if broken == "module":
        catalog._games["high_card_v1"] = "no_such_module:GAME"
    else:
        monkeypatch.setattr(toy_versions[1], "agents", "no_such_module:AGENTS")
    for line in ("list --json", "bench --quick --rounds 1 --seconds 0.001 --json"):
        with pytest.warns(UserWarning, match="high_card_v1.*No module named 'no_such_module'"):
            assert [game["version"] for game in touchline(line)["games"]] == [0]


@every_game
def test_list_shows_a_games_options(touchline, name):
    assert "on_illegal" in touchline(f"list {name.upper()}")
    assert touchline(f"list {name} --json")["reference"]["options"][1]["Option"] == "max_steps"


@every_game
def test_a_match_is_fixed_by_its_seed(touchline, name):
    report = touchline(f"match {name} random random --games 31 --seed 1 --json")
    assert report["games"] == sum(report["endings"].values()) == 31
    assert sum(agent["score"] for agent in report["agents"]) == pytest.approx(1)
    assert all(0 <= a["low"] < a["score"] < a["high"] <= 1 for a in report["agents"])
    assert report == touchline(f"match {name} random random --games 31 --seed 1 --json")
    other = touchline(f"match {name} random random --games 31 --seed 100 --json")
    assert other["decisions_per_game"] != report["decisions_per_game"]


@every_game
def test_a_match_is_animated(touchline, name):
    printed = touchline(f"match {name} random random --games 1 --gif out/a.gif --gif-seconds 3")
    assert "the first 3 seconds" in printed
    with Image.open("out/a.gif") as gif:
        assert gif.n_frames >= 3


def test_the_agents_set_the_table_size(touchline):
    assert len(touchline("match booked random random random --games 3 --json")["agents"]) == 3
    assert (
        len(touchline("match card_battler random random --option players=4 --json")["agents"]) == 2
    )


def test_options_override_a_config_file(touchline):
    Path("table.toml").write_bytes(b"\xef\xbb\xbfMax_Steps = 5\r\nPLAYERS = 3\r\n")
    line = "match champion random random random --config table.toml --json"
    assert touchline(line)["decisions_per_game"] == 5
    assert touchline(f"{line} --option max_steps=7")["decisions_per_game"] == 7


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "COMMAND"),
        ("fly", "invalid choice"),
        ("list chess", "unknown game 'chess'"),
        ("match boked random random", "did you mean 'booked'"),
        ("match booked random", "needs 2 agents, not 1"),
        ("match card_battler random random random", "needs 2 agents, not 3"),
        ("match booked random 'wiz\nard'", "unknown agent"),
        ("match booked random random --games 0", "games must be"),
        ("match booked random random --games many", "--games"),
        ("match booked random random --seed -1", "seed must be"),
        ("match booked random random --option players", "KEY=VALUE"),
        ("match booked random random --option players=9", "players: should be less"),
        ("match booked random random --option config=x", "unknown key 'config'"),
        ("match booked random random --config none.toml", "cannot read config file"),
        ("match booked random random --gif .", "it is a folder"),
        ("match booked random random --gif a.gif --viewer me", "unknown agent 'me'"),
        ("match booked random random --gif a.gif --gif-seconds nan", "above 0"),
        ("bench --option players=3", "need a GAME"),
        ("bench booked --sizes 2000000000", "GiB of memory"),
        ("bench booked --threads 0", "--threads must be"),
        ("bench booked --workers 0", "--workers must be"),
        ("bench booked --chart a.txt", ".png, .svg or .pdf"),
    ],
)
def test_bad_input_is_one_line_and_status_2(line, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(line)) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_that_parses(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    example = capsys.readouterr().out.splitlines()[-1]
    assert _parser().parse_args(shlex.split(example)[1:]).command == command


def test_the_installed_command_reports_bad_input_without_a_traceback(tmp_path):
    command = [Path(sys.executable).with_name("touchline"), "list", "chess"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
