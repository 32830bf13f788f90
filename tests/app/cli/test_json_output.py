"""Whatever agents and games print, `--json` gives JSON alone."""

import json
import os
import subprocess
import sys

import pytest

from touchline.cli.main import COMMANDS, main

NOISE = """
import atexit, ctypes, os, subprocess, sys
print("noise from Python")
print("noise from the first stream", file=sys.__stdout__)
os.write(1, b"noise from the descriptor\\n")
ctypes.CDLL(None).puts(b"noise from C")
subprocess.run(["echo", "noise from a subprocess"])
"""
AT_EXIT = 'atexit.register(print, "noise at exit")\n'
AGENT = "def factory(game):\n    return lambda views: views.action_mask.argmax(axis=1)\n"


def test_a_whole_process_prints_only_json_with_a_noisy_agent(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISE + AT_EXIT + AGENT)
    line = "-m touchline match card_battler noisy:factory random --games 2 --json"
    done = subprocess.run([sys.executable, *line.split()], cwd=tmp_path, capture_output=True)
    assert json.loads(done.stdout)["games"] == 2
    assert done.stderr.count(b"noise") == 6


def test_a_game_that_prints_as_it_is_imported(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISE + AT_EXIT + "from tests.toy.high_card import GAME\n")
    (package := tmp_path / "noisy-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: noisy\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[touchline.games]\nhigh_card_v0 = noisy:GAME\n")
    done = subprocess.run(
        [sys.executable, "-m", "touchline", "list", "high_card", "--json"],
        env={**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])},
        capture_output=True,
    )
    assert json.loads(done.stdout)["name"] == "high_card"
    assert done.stderr.count(b"noise") == 6


@pytest.mark.parametrize(
    "line",
    [
        "list",
        "match g a",
        "train g --steps 1 --out o",
        "compare r",
        "exploit g a --steps 1 --out o",
        "tournament g a --out o",
        "replay f",
        "bench",
    ],
)
def test_every_command_reserves_the_output_and_gives_it_back(line, monkeypatch, capfd):
    command = COMMANDS[line.split()[0]]
    monkeypatch.setattr(command, "run", lambda _: (exec(NOISE, {}), command.print_json([1])))
    assert main([*line.split(), "--json"]) == 0
    printed = capfd.readouterr()
    assert (json.loads(printed.out), printed.err.count("noise")) == ([1], 5)
    os.write(1, b"later")
    assert capfd.readouterr().out == "later"
