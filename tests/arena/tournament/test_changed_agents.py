"""A tournament goes on only with the code and files that it began with."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from touchline.agents.fingerprints import changed, code_fingerprint
from touchline.agents.fingerprints.files import Access
from touchline.agents.fingerprints.objects import function_fingerprint
from touchline.agents.registry import named_agent
from touchline.arena import run_tournament
from touchline.arena.tournament.execution.pool import end_processes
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
        end_processes()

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


def test_a_cached_function_from_a_module_is_told_by_that_module():
    assert f"the module {__name__!r}" in function_fingerprint(cached)


@functools.cache
def cached():
    return 1


def test_equal_words_count_alike_whether_or_not_they_are_one_object():
    word = "left wing"
    assert function_fingerprint([word, word]) == function_fingerprint([word, word.upper().lower()])


NOTEBOOK = """
import dataclasses, enum, functools, typing, numba, numpy as np
from touchline.arena import run_tournament

class Side(enum.Enum):
    LEFT = 1

@functools.cache
def weight(n):
    return 1 if n < 2 else weight(n - 1)

@numba.njit
def compiled(x):
    return x

@dataclasses.dataclass
class Agent(typing.Generic[typing.TypeVar("T")]):
    weights: np.ndarray
    def __call__(self, views):
        Agent.has_played = True
        assert compiled.py_func(Side.LEFT.value)
        return (views.action_mask * self.weights * weight(3)).argmax(axis=1)

print(run_tournament("card_battler", [Agent(np.ones(1)), "random"], "cup", games=4, resume=True))
"""


def test_a_scripts_agent_with_caches_and_compiled_code_plays_and_resumes(project):
    first, again = (subprocess.check_output([sys.executable, "-c", NOTEBOOK]) for _ in range(2))
    assert first == again


PORTABLE = """
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "lib"))
from helper import choose

def factory(game):
    Path(__file__).with_name("book.txt").read_text()
    return choose

if __name__ == "__main__":
    print("a first try")
"""


def test_an_agent_that_extends_the_path_resumes_after_its_folder_is_moved(project, monkeypatch):
    Path("old/lib").mkdir(parents=True)
    Path("old/portable.py").write_text(PORTABLE)
    Path("old/book.txt").write_text("e4")
    Path("old/lib/helper.py").write_text("choose = lambda v: v.action_mask.argmax(1)")
    monkeypatch.syspath_prepend(Path("old").resolve())
    monkeypatch.syspath_prepend(Path("new").resolve())
    first = run("portable:factory")
    shutil.move("old", "new")
    Path("new/portable.py").write_text(PORTABLE.replace("first", "second"))
    assert run("portable:factory") == first
    Path("new/book.txt").write_text("d4")
    with pytest.raises(OptionError, match=r"book\.txt"):
        run("portable:factory")


def test_weights_count_in_a_cache_folder_too_where_settings_do_not(project):
    Path(".cache").mkdir()
    paths = [Path(".cache/model.pt"), Path(".cache/token")]
    for path in paths:
        path.write_text("1")
    with (access := Access()).watched():
        for path in paths:
            path.read_text()
    assert [*access.fingerprint()] == [f"the file {str(paths[0])!r}"]


TRAINER = """
from club.drills import SIGN
WIDTH, steps = 64, 1000

class Net:
    def __init__(self, game, steps=3):
        self.size = WIDTH * SIGN * steps

game = "booked"
print(game, Net, steps, "resume=False")
"""


def test_of_the_running_script_only_what_is_named_counts(project, monkeypatch):
    def fingerprint(source):
        Path("script.py").write_text(source)
        return code_fingerprint("__main__:Net")

    monkeypatch.setattr(sys.modules["__main__"], "__file__", "script.py", raising=False)
    first = fingerprint(TRAINER)
    assert "the module 'club.drills'" in first
    assert fingerprint(TRAINER.replace("False", "True").replace("booked", "champion")) == first
    assert changed(first, fingerprint(TRAINER.replace("64", "32"))) == "the module '__main__'"
