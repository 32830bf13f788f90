import gc
import os

import gymnasium
import pettingzoo
import pytest

import touchline
from tests.games import NAMES
from tests.toy import high_card, high_card_v1
from touchline.envs import catalog

os.environ["SDL_VIDEODRIVER"] = "dummy"
gc.set_threshold(100_000)  # by default it searches numba's and torch's objects over and over

GAME_TESTS = tuple(f"tests/games/{name}/test_" for name in NAMES)
RULE_TESTS = (
    *GAME_TESTS,
    "tests/contract/test_golden.py",  # so both builds must play the same games
    "tests/contract/test_episodes.py::test_observe_writes_its_whole_row_and_nothing_past_it",
    "tests/contract/test_leaks.py::test_a_determinized_copy_can_be_played_to_the_end",
    "tests/contract/test_soak.py",
    "tests/games/fito_football/physics/test_closed_form.py",
)

collect_ignore = ["frameworks"]  # `make test-frameworks` names it, in a venv that has them


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the golden playthroughs")
    parser.addoption("--rules-only", action="store_true", help="run the rule tests and the soak")
    parser.addoption("--long", action="store_true", help="run the slowest tests at their full size")


@pytest.fixture(scope="session")
def long(request):
    return request.config.getoption("--long")


@pytest.fixture
def toy_versions(monkeypatch):
    """Registers `high_card_v0`, which has no heuristic, and `high_card_v1` for one test."""
    monkeypatch.setattr(catalog, "_games", dict(catalog._games))
    registries = [gymnasium.registry, getattr(pettingzoo, "aec_registry", {})]
    before = [set(registry) for registry in registries]
    touchline.register(high_card.GAME)
    touchline.register(high_card_v1.GAME)
    yield high_card.GAME, high_card_v1.GAME
    for registry, known in zip(registries, before, strict=True):
        for added in set(registry) - known:
            del registry[added]


def pytest_ignore_collect(collection_path, config):
    """The rule tests need not wait for the others' imports, torch among them."""
    if config.getoption("--rules-only") and collection_path.parent == config.rootpath / "tests":
        return collection_path.name not in {path.split("/")[1] for path in RULE_TESTS} or None
    return None


def pytest_collection_modifyitems(config, items):
    if config.getoption("--rules-only"):
        items[:] = [item for item in items if item.nodeid.startswith(RULE_TESTS)]
    # The games' own tests are many and quick, so at the end they keep every worker busy.
    items.sort(key=lambda item: item.nodeid.startswith(GAME_TESTS))
