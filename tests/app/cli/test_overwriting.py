"""No command and no public call replaces a file that it did not make."""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from touchline.agents.policy.policy_file import Origin
from touchline.agents.search.belief_file import load_belief
from touchline.arena import Replay, analyze
from touchline.benchmarks import suite
from touchline.benchmarks.ladder import measure
from touchline.cli.main import main
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import OptionError

ROOT = Path(__file__).parents[3]
SAMPLES = ROOT / "tests" / "samples"
MATCH = "card_battler random random --games 2"
REPLAY = f"replay {SAMPLES / 'replay_format_1.json'}"


def sample(name):
    return (SAMPLES / name).read_bytes()


def picture(kind):
    Image.new("RGB", (2, 2)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def parquet():
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table({"episode": [1]}), file := io.BytesIO())
    return file.getvalue()


# Each with a file that has the format of its output, and is someone else's.
WRITERS = [
    (f"record {MATCH} --out a.parquet", "a.parquet", parquet()),
    (f"{REPLAY} --out a.json", "a.json", sample("ladder_format_1.json")),
    (f"{REPLAY} --gif-seconds 0.1 --gif a.gif", "a.gif", picture("GIF")),
    (f"match {MATCH} --gif-seconds 0.1 --gif a.gif", "a.gif", picture("GIF")),
    (f"analyze {MATCH} --out .", "analysis.json", sample("replay_format_1.json")),
    (f"analyze {MATCH} --out .", "analysis.html", b"<!DOCTYPE html><title>Mine</title>"),
    ("bench card_battler --chart a.png", "a.png", picture("PNG")),
    ("bench card_battler --chart a.pdf", "a.pdf", picture("PDF")),
    ("bench card_battler --chart a.svg", "a.svg", b'<?xml version="1.0" encoding="utf-8"?><svg/>'),
]


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refused(touchline, capsys):
    def check(line, cause):
        before = files()
        assert main(line.split()) == 2
        assert cause in capsys.readouterr().err
        assert files() == before

    return check


@pytest.mark.parametrize(("line", "name", "theirs"), WRITERS, ids=[one[1] for one in WRITERS])
def test_a_command_replaces_its_own_output_and_another_file_only_when_told_to(
    touchline, refused, monkeypatch, line, name, theirs
):
    report = json.loads((ROOT / "docs" / "bench.json").read_text(encoding="utf-8"))
    monkeypatch.setattr(suite, "run_benchmark", lambda *_: report)
    monkeypatch.setattr("touchline.benchmarks.chart._bars", lambda *_: None)  # slow to draw
    Path(name).write_bytes(theirs)
    refused(line, "--overwrite")
    touchline(f"{line} --overwrite")
    assert Path(name).read_bytes() != theirs
    touchline(line)


@pytest.mark.parametrize("command", ["record {} --out", "match {} --gif"])
@pytest.mark.parametrize("name", ["own_agent.py", "rules.toml", "agent.npz"])
def test_not_even_overwrite_replaces_an_input(refused, monkeypatch, command, name):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("own_agent.py").write_text("def make(game): return lambda v: v.action_mask.argmax(1)")
    Path("rules.toml").write_text("max_steps = 5")
    shutil.copy(SAMPLES / "policy_format_2.npz", "agent.npz")
    match = "card_battler own_agent:make agent.npz --config rules.toml --overwrite"
    try:
        refused(f"{command.format(match)} {name}", "an input of this run")
    finally:
        sys.modules.pop("own_agent", None)


def test_not_even_overwrite_replaces_a_tournaments_file(refused):
    shutil.copytree(SAMPLES / "tournament_format_1", "cup")
    refused(f"record {MATCH} --overwrite --out cup/results.sqlite", "part of the tournament")


def test_a_replay_writes_neither_file_if_one_is_refused(refused):
    Path("notes").write_text("mine")
    refused(f"{REPLAY} --gif a.gif --out notes", "--overwrite")


@pytest.mark.parametrize("name", ["analysis.json", "analysis.html"])
def test_an_analysis_writes_neither_file_if_one_is_taken_meanwhile(tmp_path, name):
    with pytest.raises(OptionError, match="overwrite=True"):
        analyze(
            "card_battler",
            ["random"] * 2,
            tmp_path,
            games=2,
            progress=lambda _: (tmp_path / name).write_text("mine"),
        )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def save_belief(path, **overwrite):
    game = card_battler_v0.GAME.with_options()
    belief = load_belief(SAMPLES / "belief_format_1.npz", game)
    belief.save(path, Origin.of(game, "", 0), **overwrite)


def write_replay(path, **overwrite):
    Replay.read(SAMPLES / "replay_format_1.json").write(path, **overwrite)


@pytest.mark.parametrize("write", [save_belief, write_replay])
def test_a_call_replaces_a_policy_only_when_told_to(tmp_path, write):
    (path := tmp_path / "a.npz").write_bytes(policy := sample("policy_format_2.npz"))
    with pytest.raises(OptionError, match="overwrite=True"):
        write(path)
    assert path.read_bytes() == policy
    write(path, overwrite=True)
    assert path.read_bytes() != policy
    write(path)


def test_a_ladder_takes_no_measurement_of_another_game(tmp_path):
    (path := tmp_path / "ladder.json").write_bytes(ladder := sample("ladder_format_1.json"))
    with pytest.raises(SystemExit, match="not of champion_v0"):
        measure.main(["champion", "clock", "random", "--file", str(path)])
    assert path.read_bytes() == ladder
