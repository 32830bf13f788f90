"""The compile cache is never stale, and never the reason that a run fails."""

import functools
import os
import shutil
import subprocess
import sys
import time
from collections import namedtuple

import numpy as np
import pytest
from numba import njit, types
from numba.extending import intrinsic

from touchline.envs.core.compiled import cache_files
from touchline.envs.core.compiled.actions import Actions, Group
from touchline.envs.core.compiled.cache import compile_entry
from touchline.envs.core.compiled.cache_files import DiskCache
from touchline.envs.core.compiled.fingerprint import Fingerprints
from touchline.envs.core.compiled.jit import Code, Constants, inline_kernel, kernel, stub

pytestmark = pytest.mark.slow

# As in a game: `apply` lies in `rules/`, and uses a kernel and a constant from the folder above.
SOURCES = {
    "driver.py": """
from rules.apply import answer
from touchline.envs.core.compiled.bits import nth_bit
from touchline.envs.core.compiled.cache import entry, on_compile

@entry
def drive():
    return answer() + nth_bit(0b101100, 1) - 3

with on_compile(lambda: print("compiling")):
    print(drive())
""",
    "rules/apply.py": """
import observation
from cards import EXTRA
from touchline.envs.core.compiled.jit import kernel

@kernel
def answer():
    return observation.seen() + EXTRA
""",
    "observation.py": """
from touchline.envs.core.compiled.jit import kernel

@kernel
def seen():
    return 1
""",
    "cards.py": "EXTRA = 0",
}
BUILT, LOADED = ["compiling", "1"], ["1"]


@pytest.fixture(scope="module")
def compiled_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "rules").mkdir()
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    assert run(folder) == BUILT
    return folder


@pytest.fixture
def project(compiled_once, tmp_path):
    """A project with its cache."""
    return shutil.copytree(compiled_once, tmp_path / "project")


def start(project, **variables):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment |= {"NUMBA_CACHE_DIR": str(project / "cache"), **variables}
    command = [sys.executable, "-B", "driver.py"]
    return subprocess.Popen(
        command, cwd=project, env=environment, text=True, stdout=-1, stderr=subprocess.STDOUT
    )


def run(project, **variables):
    return start(project, **variables).communicate()[0].split()


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_outside_the_folder_of_the_rules_compiles_again(project):
    assert run(project) == LOADED
    edit(project / "observation.py", "return 1", "return 2")
    assert run(project) == ["compiling", "2"]
    edit(project / "cards.py", "0", "10")
    assert run(project) == ["compiling", "12"]


def lowered_for_another_entry(project):
    """The names of the kernels that it has to lower, and its result."""
    edit(project / "driver.py", "- 3\n", "- 3 + 0\n")
    spy = "from touchline.envs.core.compiled import kernel_cache as k\n"
    spy += "k.lower = lambda one, *rest, real=k.lower: print(one.__name__) or real(one, *rest)\n"
    edit(project / "driver.py", "@entry", f"{spy}@entry")
    return run(project)[1:]


def test_another_entry_point_finds_the_kernels_lowered(project):
    assert lowered_for_another_entry(project) == ["1"]


def test_a_kernel_whose_callee_is_lost_is_lowered_again(project):
    (path,) = project.glob("cache/*/kernels/observation/*.nbc")
    path.write_bytes(path.read_bytes()[:-1])
    assert lowered_for_another_entry(project) == ["answer", "seen", "1"]


@kernel
def _applied(function, number):
    return function(number)


@kernel
def _with_an_inner_function(number):
    def halved(one):
        return one // 2

    return halved(number)


def _unusual(number):
    return _applied(_with_an_inner_function, number), _applied(abs, -number) ** 2


def test_a_kernel_may_have_an_inner_function_or_take_a_function(folders):
    assert compile_entry(_unusual, "test", {})(8) == (4, 64)
    assert len(list(folders[0].glob("kernels/*/*"))) == 1  # only the one that takes a number


def fingerprint(setting, body="SETTING"):
    names = {"__name__": "a_game", "np": np, "Code": Code, "Actions": Actions, "Group": Group}
    names |= {"njit": njit, "intrinsic": intrinsic, "types": types}
    names |= {"kernel": kernel, "inline_kernel": inline_kernel}
    names |= {"Constants": Constants, "namedtuple": namedtuple, "wraps": functools.wraps}
    exec(f"{setting}\ndef rule(): return {body}\ndef driver(): return rule()", names)
    return Fingerprints({}).of(names["driver"])


@pytest.mark.parametrize(
    ("setting", "old", "new"),
    [
        ("SETTING = {}", "1", "1.0"),
        ("SETTING = (1, (2, {}))", "3", "4"),
        ("SETTING = np.arange(5000); SETTING[2500] = {}", "0", "1"),
        ("SETTING = np.dtype([('a', 'i1'), ('b', 'i8')], align={})", "True", "False"),
        ("class SETTING(Code): FIRST = {}", "0", "1"),
        ("SETTING = Actions(Group('a', {}, ''), Group('b', 1, ''))", "1", "2"),
        ("SETTING = (lambda number: lambda: number)({})", "1", "2"),
        ("SETTING = njit(lambda: {})", "1", "2"),
        ("SETTING = intrinsic(lambda typing: (types.{}(), None))", "int8", "int16"),
        ("SETTING = {}(lambda: 1)", "kernel", "inline_kernel"),
        ("class Worth(Constants): win = {}\nSETTING = Worth()", "1", "2"),
        ("class Worth(Constants): win = property(lambda _: {})\nSETTING = Worth()", "1", "2"),
        ("SETTING = namedtuple('Worth', '{}')(1, 2)", "win draw", "draw win"),
        ("SETTING = lambda {}", "a, b: a - b", "b, a: b - a"),  # a call may name its arguments
        ("SETTING = njit(lambda: 1, fastmath={})", "True", "False"),
        ("SETTING = wraps(lambda: 0)(lambda: {})", "1", "2"),
    ],
)
def test_the_fingerprint_follows_every_kind_of_value(setting, old, new):
    first, again, changed = (fingerprint(setting.format(value)) for value in (old, old, new))
    assert first == again != changed


def test_the_fingerprint_ignores_what_the_code_does_not_use():
    assert fingerprint("SETTING = 1") == fingerprint("# A remark.\nOTHER = 2\nSETTING = 1")
    assert fingerprint("seat = 0", "np.seat") == fingerprint("seat = 1", "np.seat")


def test_the_fingerprint_follows_a_name_that_needs_more_than_a_byte():
    body = f"{', '.join(f'np.a{number}' for number in range(300))}, SETTING"
    assert fingerprint("SETTING = 1", body) != fingerprint("SETTING = 2", body)


def _first(pair):
    return pair.first


def test_the_order_of_an_arguments_fields_is_part_of_the_key(folders, monkeypatch):
    for fields in ("first second", "second first"):
        pair = namedtuple("Pair", fields)
        monkeypatch.setitem(globals(), "Pair", pair)  # where pickle looks for it
        assert compile_entry(_first, "test", {})(pair(first=1, second=2)) == 1


@stub
def _number(): ...


@kernel
def _doubled():
    return 2 * _number()


def _drive():
    return _doubled()


def test_one_driver_runs_the_kernels_that_it_is_bound_to():
    one, two = (compile_entry(_drive, "test", {_number: rule}) for rule in (lambda: 1, lambda: 2))
    assert (one(), two()) == (2, 4)
    with pytest.raises(Exception, match="_number needs an entry point that is compiled for a game"):
        compile_entry(_drive, "test", {})()


def test_bounds_checks_have_a_cache_of_their_own(project):
    assert run(project, NUMBA_BOUNDSCHECK="1") == BUILT
    assert run(project) == LOADED


def test_a_zeroed_block_is_compiled_again(project):
    (path,) = project.glob("cache/*/*.nbc")
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(bytes(512))
    assert run(project) == BUILT
    assert run(project) == LOADED


def test_two_kinds_of_processor_that_compile_at_once_keep_their_own_code(project):
    shutil.rmtree(project / "cache")
    kinds = [{}, {"NUMBA_CPU_NAME": "generic"}]
    processes = [start(project, **kind) for kind in kinds]
    assert [process.communicate()[0].split() for process in processes] == [BUILT, BUILT]
    assert [run(project, **kind) for kind in kinds] == [LOADED, LOADED]
    first, second = project.glob("cache/*/*.nbc")
    shutil.copy(first, second)
    assert sorted(run(project, **kind) for kind in kinds) == [LOADED, BUILT]


def test_without_a_writable_folder_it_runs_uncached(project):
    blocked = str(project / "cards.py")  # a file, so that not even root can make a folder here
    assert run(project, NUMBA_CACHE_DIR=blocked) == run(project, NUMBA_CACHE_DIR=blocked) == BUILT


def test_a_users_own_jitted_function_can_call_a_kernel_that_an_entry_has_used(project):
    with (project / "driver.py").open("a") as driver:
        driver.write("import numba\nprint(numba.njit(lambda: answer() + 1)())")
    assert run(project) == ["1", "2"]


def test_switching_the_compiler_off_is_refused_by_the_settings_name(project):
    assert run(project, NUMBA_DISABLE_JIT="1")[-2:] == ["unset", "NUMBA_DISABLE_JIT"]


@pytest.fixture
def folders(tmp_path, monkeypatch):
    both = [tmp_path / "installed", tmp_path / "home"]
    monkeypatch.setattr(cache_files, "folders", lambda: both)
    return both


def test_no_cut_and_no_changed_byte_is_loaded(folders):
    cache = DiskCache("step", "abc")
    cache.save("int64", b"machine code")
    (path,) = folders[0].iterdir()
    whole = path.read_bytes()
    assert (cache.load("int64"), cache.load("int32")) == (b"machine code", None)
    for index, byte in enumerate(whole):
        for damaged in (whole[:index], whole[:index] + bytes([byte ^ 1]) + whole[index + 1 :]):
            path.write_bytes(damaged)
            assert cache.load("int64") is None


def test_a_folder_that_cannot_be_written_is_still_read(folders, monkeypatch):
    cache, write = DiskCache("step", "abc"), type(folders[0]).write_bytes
    cache.save("warm", b"from the image")

    def refuse(path, content):  # root ignores permissions
        if path.parent == folders[0]:
            raise OSError("Read-only file system")
        write(path, content)

    monkeypatch.setattr(type(folders[0]), "write_bytes", refuse)
    cache.save("cold", b"compiled later")
    assert (cache.load("warm"), cache.load("cold")) == (b"from the image", b"compiled later")
    assert [len(list(folder.iterdir())) for folder in folders] == [1, 1]


@pytest.mark.parametrize(("room", "kept"), [(5, "abcd"), (4, "acd"), (3, "cd"), (0, "d")])
def test_old_code_is_removed_only_from_a_full_cache_and_the_longest_idle_first(
    folders, monkeypatch, room, kept
):
    days_since_read_and_written = {"a": (20, 90), "b": (30, 30), "c": (90, 10), "d": (1, 99)}
    for name, days in days_since_read_and_written.items():
        DiskCache("kernel", name, "kernels/rules").save("", b"code")
        (path,) = folders[0].rglob(f"kernel-{name}-*")
        os.utime(path, tuple(time.time() - one * 24 * 3600 for one in days))
    monkeypatch.setattr(cache_files, "_MAX_BYTES", room * path.stat().st_size)
    cache_files._trim.cache_clear()
    DiskCache("kernel", "e", "kernels/rules").save("", b"code")
    left = [name for name in "abcde" if DiskCache("kernel", name, "kernels/rules").load("")]
    assert left == [*kept, "e"]


def test_only_an_abandoned_draft_is_removed(folders):
    folders[0].mkdir()
    abandoned, live = folders[0] / "step-1.part", folders[0] / "step-2.part"
    abandoned.touch()
    live.touch()
    os.utime(abandoned, (0, time.time() - 24 * 3600))
    DiskCache("look", "abc").save("", b"code")
    assert list(folders[0].glob("*.part")) == [live]
