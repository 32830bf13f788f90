"""Imports run one way, and generic code names no game."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.games import NAMES

ROOT = Path(__file__).parents[1]
LAYERS = ["envs", "agents", "arena", "benchmarks"]


def own_imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                names = [f"{node.module}.{alias.name}" for alias in node.names]
            else:
                continue
            yield from (name for name in names if name.split(".")[0] == "touchline")


def imports_outside(folder, allowed):
    prefixes = tuple(f"touchline.{package}." for package in allowed)
    return [name for name in own_imports(folder) if not name.startswith(prefixes)]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_below(layer):
    assert imports_outside(layer, LAYERS[: LAYERS.index(layer) + 1]) == []


@pytest.mark.parametrize("name", NAMES)
def test_a_game_imports_only_itself_and_the_core(name):
    assert imports_outside(f"envs/{name}", ["envs.core", f"envs.{name}"]) == []


def test_one_module_alone_touches_numbas_private_parts():
    private = re.compile(r"numba\.core|magic_tuple|\._cache\b|_finalize|_optimize_final")
    paths = [path for folder in (*LAYERS, "app") for path in (ROOT / folder).rglob("*.py")]
    assert [path.name for path in paths if private.search(path.read_text())] == ["_numba.py"]


def test_the_physics_knows_no_football():
    assert (
        imports_outside("envs/fito_football/physics", ["envs.core", "envs.fito_football.physics"])
        == []
    )


@pytest.mark.parametrize("folder", ["envs/core", "arena"])
def test_generic_code_names_no_game(folder):
    names = re.compile("|".join(name.replace("_", ".") for name in NAMES), re.IGNORECASE)
    assert [path for path in (ROOT / folder).rglob("*.py") if names.search(path.read_text())] == []


def test_one_game_is_imported_without_the_others_or_anything_heavy(tmp_path):
    script = "import sys, touchline.envs.booked_v0; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    assert not {"torch", "pygame", "PIL", "touchline.envs.champion"} & set(loaded)
