"""Agents that are named by their file, as in `entries/a/agent.py:factory`."""

import sys
from pathlib import Path

import pytest

from touchline.agents import load_agent
from touchline.agents.fingerprints import changed
from touchline.agents.registry import named_agent, scripts
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError

GAME = find_game("card_battler").with_options()
PLAIN = "def factory(game, n=0):\n    return lambda views: ({!r}, n)\n"
HELPED = "def factory(game):\n    import helper\n    return lambda views: helper.NAME\n"


@pytest.fixture(autouse=True)
def own_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setattr(scripts, "_folders", [])
    monkeypatch.setattr(scripts, "_homes", {})
    yield
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def write(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)


def test_files_of_one_name_are_different_agents():
    paths = ["a/agent.py", "b/agent.py", "Doe, Jo/my-agent.v2.py", "c/random.py"]
    for path in paths:
        write(path, PLAIN.format(path))
    assert [load_agent(f"{path}:factory,n=2", GAME)(None) for path in paths] == [
        (path, 2) for path in paths
    ]


@pytest.mark.parametrize(
    "names",
    [
        ("a/agent.py", "b/agent.py"),
        ("a/agent.py", "mine"),
        ("mine", "a/agent.py"),
    ],
)
def test_one_process_never_gives_an_agent_anothers_helper(names):
    for folder, name in (("a", "agent"), ("b", "agent"), (".", "mine")):
        write(f"{folder}/{name}.py", HELPED)
        write(f"{folder}/helper.py", f"NAME = {folder!r}")
    assert load_agent(f"{names[0]}:factory", GAME)(None) == str(Path(names[0]).parent)
    with pytest.raises(OptionError, match=r"would both be the module 'helper'.*tournament"):
        load_agent(f"{names[1]}:factory", GAME)


def test_the_fingerprint_has_the_file_and_its_own_helper():
    write("a/agent.py", HELPED)
    for folder in "a.":
        write(f"{folder}/helper.py", "NAME = 1")
    fingerprint = named_agent("a/agent.py:factory").fingerprint
    before = fingerprint()
    write("helper.py", "NAME = 2")
    assert changed(before, fingerprint()) is None
    write("a/helper.py", "NAME = 2")
    assert changed(before, fingerprint()) == "the module 'helper'"
    write("a/agent.py", PLAIN)
    assert changed(before, fingerprint()) == "the module 'agent.py'"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a/agent.py", "name a function in the file, as in 'a/agent.py:factory'"),
        ("a/agent.py:make", "has no attribute 'make'"),
        ("a/none.py:factory", "there is no file 'a/none.py'"),
        ("a/torn.py:factory", "SyntaxError"),
    ],
)
def test_a_file_that_is_no_agent_is_refused_with_the_cause(name, cause):
    write("a/agent.py", PLAIN.format(""))
    write("a/torn.py", "def (")
    with pytest.raises(OptionError, match=cause):
        load_agent(name, GAME)
