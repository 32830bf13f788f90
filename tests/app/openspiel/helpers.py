import pyspiel
import pytest

import touchline.openspiel  # noqa: F401
from tests.toy import high_card
from touchline.envs.catalog import BUILT_IN, find_game

CLASSES = [*map(find_game, BUILT_IN), high_card.GAME]
every_game = pytest.mark.parametrize("game_class", CLASSES, ids=lambda game: game.name)
card_games = pytest.mark.parametrize("name", ["card_battler", "champion", "booked"])


def dealt(game, seed):
    state = game.new_initial_state()
    for byte in seed.to_bytes(4, "big"):
        state.apply_action(byte)
    return state


def play(state, rng, decisions=10**6):
    """Random moves, up to a decision or the end."""
    while not state.is_terminal() and (decisions or state.is_chance_node()):
        decisions -= not state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()))
    return state


def load(text, **parameters):
    name = f"touchline_{text}"
    return pyspiel.load_game(name, parameters) if parameters else pyspiel.load_game(name)
