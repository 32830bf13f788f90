"""A reader who knows one game's files knows where everything is in the others."""

import importlib
from pathlib import Path

import pytest

from tests.games import NAMES

pytestmark = pytest.mark.parametrize("name", NAMES)

SHARED = {"game", "config", "cards", "state", "actions", "observation", "entities", "determinize"}
SHARED |= {"drills"}
FOLDERS = {"rules", "positions", "render"}
DEPARTURES = {
    "booked": {"codes"},  # released model.zip files pickle classes under these three names
    "champion": {"deck", "text"},
    "fito_football": {"cards", "pitch", "physics"},  # a pitch with pieces, in place of cards
}
JOBS = {
    "state": "RECORD",
    "actions": "ACTIONS",
    "observation": "observe",
    "entities": "declare",
    "determinize": "determinize",
    "rules.setup": "reset",
    "rules.legal": "legal_actions",
    "rules.apply": "apply",
    "positions.schema": "Position",
    "positions.load": "load",
    "positions.opening": "deal_open",
    "drills": "DRILLS",
    "render.drawing": "draw",
}


def contents(package):
    folder = Path(importlib.import_module(package).__file__).parent
    files = [*folder.glob("*.py"), *(path.parent for path in folder.glob("*/__init__.py"))]
    return {path.stem for path in files} - {"__init__"}


def test_a_game_has_the_shared_files(name):
    package = f"touchline.envs.{name}"
    assert contents(package) ^ (SHARED | FOLDERS) == DEPARTURES.get(name, set())
    assert contents(f"{package}.rules") >= {"setup", "legal", "apply", "turn"}
    assert contents(f"{package}.positions") == {"schema", "load", "checks", "opening"}
    assert contents(f"{package}.render") == {"text", "compact", "drawing"}


@pytest.mark.parametrize(("module", "job"), JOBS.items())
def test_a_job_is_defined_in_the_same_file_of_every_game(name, module, job):
    source = Path(importlib.import_module(f"touchline.envs.{name}.{module}").__file__)
    starts = (f"def {job}(", f"class {job}(", f"{job} = ")
    assert any(line.startswith(starts) for line in source.read_text("utf-8").splitlines())


def test_the_agents_of_a_game_lie_in_one_folder(name):
    package = f"touchline.agents.games.{name}"
    assert contents(package) - {"features", "pooled", "planner", "picks", "belief"} == {
        "heuristic",
        "settings",
    }
    settings = importlib.import_module(f"{package}.settings")
    assert settings.AGENTS.heuristic.__name__ == f"{package}.heuristic"
    assert settings.AGENTS.weights == Path(settings.__file__).with_name("weights")


def test_the_rule_tests_of_a_game_have_their_helpers_under_one_name(name):
    others = {stem for stem in contents(f"tests.games.{name}") if not stem.startswith("test_")}
    assert others - {"listing", "physics", "conftest"} == {"helpers"}
