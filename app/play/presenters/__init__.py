"""How each game looks in the browser."""

import pkgutil

from touchline.envs.core.game import AnyGame
from touchline.play.presenters.base import Presenter


def presenter_of(game: AnyGame) -> Presenter:
    kind: type[Presenter] = pkgutil.resolve_name(game.presenter) if game.presenter else Presenter
    return kind(game)
