"""How each game looks in the browser."""

import pkgutil

from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.play.presenters.base import Presenter


def presenter_of(game: AnyGame) -> Presenter:
    try:
        kind: type[Presenter] = (
            pkgutil.resolve_name(game.presenter) if game.presenter else Presenter
        )
        return kind(game)
    except Exception as failure:  # importing runs another package's code
        raise OptionError(f"cannot load the presenter {game.presenter!r}: {failure!r}") from failure
