import pytest

from touchline.openspiel import as_openspiel


@pytest.fixture
def game(game_class, toy_versions):
    return as_openspiel(game_class.with_options(max_steps=24))
