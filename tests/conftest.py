import gc
import os
from pathlib import Path

import gymnasium
import pettingzoo
import pytest

import touchline
from tests.toy import high_card, high_card_v1
from touchline.envs import catalog

os.environ["SDL_VIDEODRIVER"] = "dummy"
gc.set_threshold(100_000)  # by default it searches numba's and torch's objects over and over

GAMES = Path(__file__).parent / "games"
collect_ignore = ["frameworks"]  # `make test-frameworks` names it, in a venv that has them


def pytest_addoption(parser):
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


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    for item in items:
        in_contract = hasattr(item.function, "runs_at") and item.cls is not None
        tags = set(getattr(item.function, "tags", ()))
        for name in tags - {"quick"} | ({"slow"} if in_contract and "quick" not in tags else set()):
            item.add_marker(name)
        # A game's own test is checked unless it opts out, so that a new one cannot be left out.
        if item.path.is_relative_to(GAMES) and not (in_contract or item.get_closest_marker("slow")):
            item.add_marker("bounds")
    # The games' own tests are many and quick, so at the end they keep every worker busy.
    items.sort(key=lambda item: item.path.is_relative_to(GAMES) and item.cls is None)
