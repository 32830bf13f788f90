"""The table of games. Each is imported only when it is asked for."""

import importlib
from typing import TYPE_CHECKING

from touchline.envs.core.errors import OptionError, quoted, suggestion

if TYPE_CHECKING:
    from touchline.envs.core.game import AnyGame

VERSIONS = {
    "card_battler": (0,),
    "champion": (0,),
    "booked": (0,),
    "fito_football": (0,),
}


def entry_module(name: str, version: int) -> str:
    return f"touchline.envs.{name}_v{version}"


def find_game(name: str) -> "type[AnyGame]":
    """A game by its name, such as `booked_v0`; without a version, the newest."""
    modules = {
        spelling: entry_module(game, version)
        for game, versions in VERSIONS.items()
        for version in versions
        for spelling in (game, f"{game}_v{version}")
    }
    wanted = str(name).strip().casefold().replace("-", "_")
    if wanted not in modules:
        raise OptionError(f"unknown game {quoted(name)}; {suggestion(wanted, VERSIONS)}")
    game: type[AnyGame] = importlib.import_module(modules[wanted]).GAME
    return game


def as_game(game: "str | AnyGame") -> "AnyGame":
    """A game with options as it is; a name stands for its game with the default options."""
    from touchline.envs.core.game import Game

    return game if isinstance(game, Game) else find_game(game).with_options()
