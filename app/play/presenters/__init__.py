"""How each game looks in the browser. A game's presenter is the module that bears its name."""

import importlib
import importlib.util

from touchline.envs.core.game import AnyGame
from touchline.play.presenters.base import Presenter


def presenter_of(game: AnyGame) -> Presenter:
    module = f"{__name__}.{game.name}"
    if importlib.util.find_spec(module) is None:
        return Presenter(game)
    presenter: Presenter = importlib.import_module(module).PRESENTER(game)
    return presenter
