"""A tournament goes on only with the code and files that it began with."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from touchline.agents.fingerprints import changed, code_fingerprint
from touchline.agents.fingerprints.objects import function_fingerprint
from touchline.agents.registry import named_agent
from touchline.arena import run_tournament
from touchline.arena.tournament.execution.agent_process import end_process
from touchline.envs.core.errors import OptionError

AGENT = """
import json
import numpy as np

def factory(game):
    from club import tactics
    json.load(open("weights.json"))
    open("moves.log", "a+").write("made")
    open("moves.log").read()
    return tactics.choose
"""
FILES = {
    "mine.py": AGENT,
    "club/__init__.py": "",
    "club/tactics.py": "from .drills import SIGN\nchoose = lambda v: v.action_mask.argmax(SIGN)\n",
    "club/drills.py": "SIGN = 1\n",
    "club/unused.py": "",
    "weights.json": "[1]",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("club").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)


def run(agent="mine:factory", **more):
    agents = {"mine": agent, "random": "random"}
    return run_tournament("card_battler", agents, "cup", games=40, resume=True, **more)


def stored():
    return {path: path.read_bytes() for path in Path("cup").rglob("[!.]*.*")}


def test_own_modules_are_found_without_running_them(project):
    names = ["club", "club.drills", "club.tactics", "mine"]
    assert [*code_fingerprint("mine:factory")] == [f"the module {name!r}" for name in names]
    assert not set(names) & set(sys.modules)


@pytest.mark.parametrize(
    "agent", ["mine:factory,x=1", "chat,model=mine:factory", "none.npz,network=mine:Net"]
)
def test_code_counts_wherever_it_is_named_and_comments_do_not(project, agent):
    before = named_agent(agent).fingerprint()
    Path("club/drills.py").write_bytes(b"\xef\xbb\xbf# a note\r\nSIGN =  1\r\n")
    assert changed(before, named_agent(agent).fingerprint()) is None
    Path("club/drills.py").write_text("SIGN = -1")
    assert changed(before, named_agent(agent).fingerprint()) == "the module 'club.drills'"


def test_a_resume_is_refused_with_the_name_of_what_changed(project):
    first, files = run(), stored()
    for name, part in [("club/drills.py", "module 'club.drills'"), ("weights.json", "file 'weig")]:
        Path(name).write_text(FILES[name].replace("1", "-1"))
        with pytest.raises(OptionError, match=f"agent 'mine' is not the one .* the {part}"):
            run()
        assert stored() == files
        Path(name).write_text(FILES[name])
    Path("club/unused.py").write_text("CHANGED = True")
    assert run() == first


def test_an_edit_in_mid_run_is_noticed_by_a_new_process(project):
    def edit(done, total):
        Path("club/drills.py").write_text("SIGN = -1")
        end_process()

    with pytest.raises(OptionError, match=r"club\.drills"):
        run(progress=edit)


def linear(weights):
    return lambda views: (views.action_mask * weights).argmax(axis=1)


def test_a_function_is_told_by_its_code_and_its_data(project):
    first = run(linear(np.ones(1)))
    assert run(linear(np.ones(1))) == first
    for other in (linear(np.full(1, 2.0)), lambda views: views.action_mask.argmax(axis=1)):
        with pytest.raises(OptionError, match="is not the one"):
            run(other)


SCRIPT = """
import numpy as np, torch
from touchline.agents.fingerprints.objects import function_fingerprint

class Agent:
    def __init__(self, bias):
        self.net, self.rng = torch.nn.Linear(2, 2), np.random.default_rng()
        self.net.bias.data[0] = bias
    def __call__(self, views):
        return helper(views) if views in {"a", "b", "c", "d"} else self(views)

def helper(views):
    return helper(views)

for bias in (0, 1):
    torch.manual_seed(0)
    print(function_fingerprint(Agent(bias)))
"""


def test_a_scripts_agent_has_the_same_fingerprint_in_every_run():
    def printed(script, seed):
        variables = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", script], env=variables).splitlines()

    first, other_weights = printed(SCRIPT, "1")
    assert printed(f"\n\n{SCRIPT}", "2") == [first, other_weights]
    assert first != other_weights


def test_a_function_from_a_module_is_told_by_that_module():
    assert f"the module {__name__!r}" in function_fingerprint(linear)
