"""Files in every stored format. They stay as they are, and every later release must open them."""

import json

import numpy as np
import pytest

from tests.games import NAMES
from tests.play import play_randomly
from tests.samples import SAMPLES
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv

every_game = pytest.mark.parametrize("name", NAMES)


def configured(name):
    return find_game(f"{name}_v0").with_options(config=SAMPLES / f"{name}_config_format_1.toml")


@every_game
def test_a_config_of_format_1_opens(name):
    game = configured(name)
    assert game.config.reward == "score"
    assert game.config != game.with_options(reward="score").config


@every_game
def test_a_position_of_format_1_opens_whole_and_plays_on(name):
    position = json.loads((SAMPLES / f"{name}_position_format_1.json").read_text())
    env = GameEnv(configured(name))
    env.reset(options={"position": position})
    assert env.position() == position
    play_randomly(env, np.random.default_rng(0))
    assert all(env.terminations.values())
