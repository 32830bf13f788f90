"""Imports run one way, and generic code names no game."""

import ast
import importlib.metadata
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.games import NAMES
from touchline.envs.catalog import BUILT_IN, split_version
from touchline.testing import Contract

ROOT = Path(__file__).parents[1]
LAYERS = ["envs", "agents", "arena", "benchmarks"]


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                names = [f"{node.module}.{alias.name}" for alias in node.names]
            else:
                continue
            yield from names


def imports_outside(folder, allowed):
    prefixes = tuple(f"touchline.{package}." for package in allowed)
    own = [name for name in imports(folder) if name.split(".")[0] == "touchline"]
    return [name for name in own if not name.startswith(prefixes)]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_below(layer):
    assert imports_outside(layer, LAYERS[: LAYERS.index(layer) + 1]) == []


@pytest.mark.parametrize("name", NAMES)
def test_a_game_imports_only_itself_and_the_core(name):
    assert imports_outside(f"envs/{name}", ["envs.core", f"envs.{name}"]) == []


def test_one_package_alone_touches_numbas_private_parts():
    private = re.compile(r"numba\.core|magic_tuple|\._cache\b|_finalize|_optimize_final")
    paths = [path for folder in (*LAYERS, "app") for path in (ROOT / folder).rglob("*.py")]
    assert {path.parent.name for path in paths if private.search(path.read_text())} == {"_numba"}


def test_the_physics_knows_no_football():
    assert (
        imports_outside("envs/fito_football/physics", ["envs.core", "envs.fito_football.physics"])
        == []
    )


GAME_NAME = re.compile("|".join(name.replace("_", ".") for name in NAMES), re.IGNORECASE)


def is_about_one_game(path):
    """A game's own folders and entry module, the catalog, and the peers of the flick physics."""
    place = path.relative_to(ROOT).as_posix()
    return GAME_NAME.search(place) or place.startswith(("envs/catalog", "benchmarks/flick_"))


def code_of(path):
    """Its source without the docstrings, comments and example commands, which may show a game."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        is_example = isinstance(node, ast.Assign) and ast.unparse(node.targets) == "EXAMPLE"
        if is_example or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            node.value = ast.Constant(None)
    return ast.unparse(tree)


@pytest.mark.parametrize("folder", [*LAYERS, "app"])
def test_generic_code_names_no_game(folder):
    generic = [path for path in (ROOT / folder).rglob("*.py") if not is_about_one_game(path)]
    assert len(generic) > 5
    assert {p: found for p in generic if (found := GAME_NAME.findall(code_of(p)))} == {}


@pytest.mark.parametrize("game", BUILT_IN)
def test_every_version_of_our_games_is_under_the_contract_suite(game):
    tests = importlib.import_module(f"tests.games.{split_version(game)[0]}.test_contract")
    contracts = [value for value in vars(tests).values() if isinstance(value, Contract)]
    assert game in [contract.game.versioned_name() for contract in contracts]


def test_every_library_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    wanted = [*project["dependencies"], *(r for e in extras if e != "dev" for r in extras[e])]
    declared = {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in wanted}
    packages = importlib.metadata.packages_distributions()
    libraries = {name.split(".")[0] for f in (*LAYERS, "app") for name in imports(f)}
    for library in libraries - sys.stdlib_module_names - {"touchline"}:
        assert declared & {name.lower().replace("-", "_") for name in packages[library]}, library


def test_one_game_is_imported_without_the_others_or_anything_heavy(tmp_path):
    script = "import sys, touchline.envs.booked_v0; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    assert not {"torch", "pygame", "PIL", "touchline.envs.champion"} & set(loaded)
