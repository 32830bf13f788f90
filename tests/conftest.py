import gc
import os
import re

import gymnasium
import pettingzoo
import pytest

import touchline
from tests.toy import high_card, high_card_v1
from touchline.envs import catalog

os.environ["SDL_VIDEODRIVER"] = "dummy"
gc.set_threshold(100_000)  # by default it searches numba's and torch's objects over and over

# The rule tests of each game, and the parts of its contract that would show a wrong index.
_IN_CONTRACT = "golden_playthrough|observe_writes|played_to_the_end|heuristic_plays"
RULE_TEST = re.compile(
    rf"tests/games/\w+/test_(?!contract|heuristic)|test_closed_form|::.*({_IN_CONTRACT})"
)
SOAK = re.compile("::test_(invariants_hold|every_action_and_every_ending_occurs)")

collect_ignore = ["frameworks"]  # `make test-frameworks` names it, in a venv that has them


def pytest_addoption(parser):
    parser.addoption("--rules-only", action="store_true", help="run the rule tests and the soak")
    parser.addoption("--no-soak", action="store_true", help="leave the soak out")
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


def pytest_collection_modifyitems(config, items):
    """`make test` runs the soak once, in the build with bounds checks."""
    if config.getoption("--rules-only"):
        items[:] = [i for i in items if RULE_TEST.search(i.nodeid) or SOAK.search(i.nodeid)]
    if config.getoption("--no-soak"):
        items[:] = [item for item in items if not SOAK.search(item.nodeid)]
    # The games' own tests are many and quick, so at the end they keep every worker busy.
    items.sort(key=lambda item: "tests/games/" in item.nodeid and "contract" not in item.nodeid)
