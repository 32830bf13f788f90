import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.samples import SAMPLES
from touchline.cli.main import main

REPLAY, FOLDER = SAMPLES / "replay_format_1.json", SAMPLES / "tournament_format_1"
CUP = "tournament card_battler random heuristic --seed 0 --out cup"


def test_a_tournament_prints_its_table_and_its_speed(touchline):
    shutil.copy(SAMPLES / "policy_format_1.npz", "[bold]\x1b:smile:.npz")
    line = "tournament card_battler random heuristic '[bold]\x1b:smile:.npz' --games 9 --out cup"
    printed = touchline(f"{line} --seed 0")
    assert "[bold]\\x1b:smile:.npz" in printed
    assert re.search(r"Played 27 games in .* games and [\d,]+ decisions a second", printed)
    rows = printed.splitlines()
    for agent in json.loads(Path("cup/standings.json").read_text())["agents"]:
        cells = agent["name"], f"{round(agent['rating']):+,}", f"{agent['score']:.3f}"
        assert any(all(cell in row for cell in cells) for row in rows)
    assert "no new games" in touchline(f"{line} --resume")
    standings = touchline(f"{line} --resume --anchor random --json")
    assert standings == json.loads(Path("cup/standings.json").read_text())
    assert [standings["agents"][-1][key] for key in ("name", "rating")] == ["random_v0", 0]


def test_a_tournament_grows_without_its_settings_being_repeated(touchline):
    touchline(f"{CUP} --games 4 --option tiebreak=draw --margin 0.2")
    printed = touchline("tournament card_battler --add --out cup random random")
    assert re.search(r"Played 8 games .* 4 were already stored", printed)
    assert re.search(r"random_v0 +random_v0 #2 +undecided", printed)
    assert "Added random_v0 #2." in printed
    assert "Added no agent" in touchline("tournament card_battler random --add --out cup")
    standings = touchline("tournament card_battler --games 6 --add --out cup --json")
    assert (standings["games"], standings["options"]) == (18, {"tiebreak": "draw"})


def test_a_replay_is_verified_and_shown(touchline):
    printed = touchline(f"replay {REPLAY}")
    actions = len(json.loads(REPLAY.read_text())["actions"])
    assert f"\n{actions:>5}  player_" in printed
    assert f"Verified: {actions} actions and a win for" in printed
    views = touchline(f"replay {REPLAY} --views --viewer player_1")
    assert views.count("you are player_1") == actions + 1


def test_a_name_that_the_terminal_cannot_show_is_escaped(monkeypatch, tmp_path):
    named = tmp_path / "named.json"
    named.write_text(json.dumps(json.loads(REPLAY.read_text()) | {"names": ["Zoë", "Bo"]}))
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "ascii"))
    assert main(["replay", str(named)]) == 0
    assert b"Zo\\xeb" in printed.getvalue()


def test_a_tournaments_game_is_written_and_drawn(touchline):
    printed = touchline(f"replay {FOLDER} --game 3 --out a.json --gif a.gif --gif-seconds 2")
    assert "the first 2 seconds" in printed
    assert touchline("replay a.json --json") == touchline(f"replay {FOLDER} --game 3 --json")
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tournament card_battler random --out cup", "2 to 128 agents, not 1"),
        (f"tournament card_battler {'random ' * 129} --out cup", "not 129"),
        ("tournament card_battler random heuristik --out cup", "did you mean 'heuristic'"),
        ("tournament card_battler random none.npz --out cup", "no policy file 'none.npz'"),
        ("tournament card_battler random . --out cup", "holds no snapshots"),
        (f"tournament booked random {SAMPLES}/policy_format_1.npz --out cup", "was trained for"),
        (f"tournament card_battler random random --out {REPLAY}", "is not a folder"),
        ("tournament card_battler --out cup", "2 to 128 agents, not 0"),
        (f"{CUP} --add", "holds no tournament to add to"),
        (f"{CUP} --games 0", "games must be"),
        (f"{CUP} --workers 0", "workers must be"),
        (f"{CUP} --seed -1", "seed must be"),
        (f"{CUP} --move-timeout 1e99", "move timeout must be"),
        (f"{CUP} --anchor search", "is no agent"),
        (f"{CUP} --mixed-partners", "two against two"),
        (f"{CUP} --mixed-partners --option players=4", "at least 4 agents"),
        (f"{CUP} --scheduler ''", "needs an address"),
        (f"{CUP} --scheduler tcp://127.0.0.1:1", 'pip install ".[cluster]"'),
        ("replay none.json", "cannot read replay file"),
        (f"replay {FOLDER}", "choose a game"),
        (f"replay {FOLDER} --game 6", "from 0 to 5"),
        (f"replay {FOLDER}/standings.json", "unknown key"),
        ("replay . --game 0", "cannot read tournament file"),
        (f"replay {REPLAY} --game 0", "needs a tournament's folder"),
        (f"replay {REPLAY} --viewer me --gif a.gif", "unknown agent 'me'"),
        (f"replay {REPLAY} --out {REPLAY}", "an input of this run"),
    ],
    ids=lambda text: text[-24:],
)
def test_bad_input_is_one_line_and_writes_nothing(line, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(shlex.split(line)) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err
    assert list(tmp_path.iterdir()) == []
