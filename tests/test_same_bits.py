"""The engines and the baselines use only arithmetic of which IEEE 754 fixes every bit."""

import ast
import gc
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from tests import same_bits
from tests.games import NAMES
from touchline.agents.running.compiling import all_jobs
from touchline.arena import Replay
from touchline.envs.catalog import find_game
from touchline.envs.fito_football.physics.batch import flick_scenes, make_scenes

ROOT = Path(__file__).parents[1]
INEXACT = (
    r"(?:a|arc)?(?:sin|cos|tan)h?|sincos|(?:a|arc)tan2|exp(?:2|10|m1)?|log(?:2|10|1p|addexp)?"
    r"|pow(?:i|er)?|cbrt|hypot|dist|erfc?|[lt]?gamma|dot|matmul|einsum|linalg"
)
INEXACT_CALL = re.compile(rf"declare .*@(?:llvm\.|numba_|npy_)?({INEXACT})(?:f|l|_fixed)?[.(]")
LICENCE_TO_ROUND = re.compile(r"(?:= f\w+|call)(?: \w+)* (fast|contract|reassoc|arcp|afn) ")


def inexact_operations(entry_point):
    """In the optimised LLVM code, which a cached entry point keeps too."""
    libraries = [compiled.library for compiled in entry_point.overloads.values()]
    code = "".join(str(library._get_module_for_linking()) for library in libraries)
    return {*INEXACT_CALL.findall(code), *LICENCE_TO_ROUND.findall(code)}


def offenders(entry_points):
    return {
        one.py_func.__qualname__: found
        for one in entry_points
        if (found := inexact_operations(one))
    }


@pytest.mark.parametrize("name", NAMES)
def test_no_entry_point_of_a_game_or_its_baselines_has_an_inexact_operation(name):
    for job in all_jobs(find_game(name).with_options()):
        job.use()
    entry_points = [one for one in find_game(name).rules._entries.values() if one.overloads]
    assert {"step", "act", "go_on", "decide", "take_turn"} <= {one.__name__ for one in entry_points}
    assert offenders(entry_points) == {}


def test_the_physics_and_the_network_have_no_inexact_operation():
    flick_scenes(make_scenes([[0, 0]], 1, 1), 0, [1, 0])
    same_bits.network()
    loaded = [one for one in gc.get_objects() if type(one) is numba.core.registry.CPUDispatcher]
    own = [one for one in loaded if ".touchline." in one.py_func.__qualname__]
    assert {"_flick_each", "forward_rows", "_draw"} <= {one.__name__ for one in own}
    assert offenders(one for one in own if ".training." not in one.py_func.__qualname__) == {}


def test_the_search_for_inexact_operations_finds_the_c_library_and_fastmath():
    game = find_game("fito_football").with_options().with_c_math(True)
    Replay.of(game, 0, [])
    assert {"log", "asin"} <= set().union(*offenders(game.rules._entries.values()).values())
    fused = numba.njit("f8(f8)", fastmath={"contract"})(lambda x: x * x + x**0.3)
    assert inexact_operations(fused) == {"contract", "pow"}


def test_only_drawing_training_and_format_1_name_an_inexact_function():
    """This also covers what Python computes: tables, options and positions."""
    found = set()
    for path in (path for folder in ("envs", "agents") for path in (ROOT / folder).rglob("*.py")):
        if not {"render", "training"} & set(path.relative_to(ROOT).parts):
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            names = [ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute)]
            if any(re.fullmatch(rf"(math|np)\.({INEXACT})", name) for name in names):
                found.add(path.name)
    assert found == {"c_math.py"}


def test_only_the_filter_before_an_exact_test_lets_the_processor_choose_its_rounding():
    """LLVM's `fma` is exact, and its `fmuladd` is fused only where the processor can."""
    paths = (path for folder in ("envs", "agents") for path in (ROOT / folder).rglob("*.py"))
    rough = re.compile("fmuladd|rough_multiply_add")
    found = {path.name for path in paths if rough.search(path.read_text(encoding="utf-8"))}
    assert found == {"simd.py", "sweep.py"}


@pytest.mark.parametrize("case", same_bits.CASES)
def test_the_bits_are_those_pinned(case):
    assert same_bits.digest(case) == json.loads(same_bits.PINNED.read_text())[case]


def test_a_generic_processor_gives_the_functions_and_the_network_the_same_bits():
    command = [sys.executable, "-m", "tests.same_bits", "functions", "network"]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, check=True)
