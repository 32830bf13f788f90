"""The compile cache is never stale, and never the reason that a run fails."""

import os
import shutil
import subprocess
import sys

import pytest

DRIVER = """
from rule import answer
from touchline.envs.core.compiled.bits import nth_bit
from touchline.envs.core.compiled.cache import entry, on_compile

@entry
def drive():
    return answer() + nth_bit(0b101100, 1) - 3

with on_compile(lambda: print("compiling")):
    print(drive())
"""
RULE = """
from touchline.envs.core.compiled.jit import kernel

@kernel
def answer():
    return {}
"""


@pytest.fixture(scope="module")
def compiled_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "driver.py").write_text(DRIVER)
    (folder / "rule.py").write_text(RULE.format(1))
    assert run(folder) == ["compiling", "1"]
    return folder


@pytest.fixture
def project(compiled_once, tmp_path):
    """A project with its cache."""
    return shutil.copytree(compiled_once, tmp_path / "project")


def run(project, **variables):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command = [sys.executable, "-B", "driver.py"]
    return subprocess.check_output(
        command, cwd=project, env=environment | variables, text=True
    ).split()


def test_an_edit_to_a_rule_in_another_file_compiles_again(project):
    assert run(project) == ["1"]
    (project / "rule.py").write_text(RULE.format(2))
    assert run(project) == ["compiling", "2"]
    assert len(list(project.glob("__pycache__/*.nbc"))) == 1


def test_bounds_checks_have_a_cache_of_their_own(project):
    assert run(project, NUMBA_BOUNDSCHECK="1") == ["compiling", "1"]
    assert run(project) == ["1"]


def test_a_damaged_cache_is_mended(project):
    for path in project.glob("__pycache__/*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert run(project) == ["compiling", "1"]
    assert run(project) == ["1"]


def test_without_a_writable_folder_it_runs_uncached(project):
    blocked = project / "__pycache__"
    shutil.rmtree(blocked)
    blocked.write_text("a file, so that not even root can make a folder here")
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    assert run(project, **homes) == run(project, **homes) == ["compiling", "1"]


def test_a_users_own_jitted_function_can_call_a_kernel_that_an_entry_has_used(project):
    with (project / "driver.py").open("a") as driver:
        driver.write("import numba\nprint(numba.njit(lambda: answer() + 1)())")
    assert run(project) == ["compiling", "1", "2"]


def test_a_processor_without_special_instructions_gets_the_same_answer(project):
    assert run(project, NUMBA_CPU_NAME="generic") == ["compiling", "1"]
