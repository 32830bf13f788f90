"""The games that can be found by name: ours, and those of other packages.

A game is imported only when it is asked for.
"""

import importlib.metadata
import pkgutil
import re
import warnings
from typing import TYPE_CHECKING

from touchline.envs.core.errors import OptionError, quoted, suggestion

if TYPE_CHECKING:
    from touchline.envs.core.game import AnyGame

ENTRY_POINT_GROUP = "touchline.games"
BUILT_IN = ("card_battler_v0", "champion_v0", "booked_v0", "fito_football_v0")
_VERSIONED = re.compile(r"([a-z][a-z0-9_]{0,59})_v(0|[1-9][0-9]{0,2})")
_NAME_RULE = "a name is lower-case letters, digits and _, then _v and a version from 0 to 999"


def _discover() -> "dict[str, str | type[AnyGame]]":
    """Where each game is defined. One package's mistake must not stop the other games."""
    games: dict[str, str | type[AnyGame]] = {n: f"touchline.envs.{n}:GAME" for n in BUILT_IN}
    for point in sorted(importlib.metadata.entry_points(group=ENTRY_POINT_GROUP), key=str):
        ignored = f"the game {point.name} = {point.value!r} is ignored"
        if not _VERSIONED.fullmatch(point.name):
            warnings.warn(f"{ignored}: {_NAME_RULE}", stacklevel=1)
        elif games.setdefault(point.name, point.value) != point.value:
            warnings.warn(f"{ignored}: the name belongs to {games[point.name]!r}", stacklevel=1)
    return games


_games = _discover()


def split_version(versioned_name: str) -> tuple[str, int]:
    name, _, version = versioned_name.rpartition("_v")
    return name, int(version)


def installed() -> list[str]:
    """Every version of every game, such as `booked_v0`: ours first, and each game's in order."""
    names = game_names()
    return sorted(_games, key=lambda game: (names.index(split_version(game)[0]), len(game), game))


def game_names() -> list[str]:
    """The games without their versions."""
    return list(dict.fromkeys(split_version(game)[0] for game in _games))


def _checked(game: object, source: str) -> "type[AnyGame]":
    from touchline.envs.core.game import Game

    if not (isinstance(game, type) and issubclass(game, Game)):
        raise OptionError(f"{source} must be a subclass of Game, not {quoted(game)}")
    if missing := game.missing_parts():
        raise OptionError(f"the game {game.__qualname__} lacks {', '.join(missing)}")
    return game


def add(game: "type[AnyGame]") -> bool:
    """Make a game findable; false if it already was."""
    name = _checked(game, "a game to register").versioned_name()
    if not _VERSIONED.fullmatch(name):
        raise OptionError(f"cannot register {quoted(name)}: {_NAME_RULE}")
    if name not in _games:
        _games[name] = game
        return True
    if (owner := find_game(name)) is not game:
        raise OptionError(
            f"{name} is already {owner.__module__}.{owner.__qualname__}; "
            "give the game another name or version"
        )
    return False


def find_game(name: str) -> "type[AnyGame]":
    """Returns the `Game` subclass of a name such as `booked_v0`; a bare name means the newest."""
    wanted = str(name).strip().casefold().replace("-", "_")
    if wanted not in _games:
        newest = {split_version(game)[0]: game for game in installed()}
        if wanted not in newest:
            known = installed() if _VERSIONED.fullmatch(wanted) else newest
            raise OptionError(f"unknown game {quoted(name)}; {suggestion(wanted, known)}")
        wanted = newest[wanted]
    game = _games[wanted]
    if isinstance(game, str):
        source = f"the game {wanted} = {game!r}"
        try:
            found = pkgutil.resolve_name(game)
        except Exception as failure:  # importing runs another package's code
            raise OptionError(f"cannot load {source}: {failure!r}") from failure
        game = _checked(found, source)
        if game.versioned_name() != wanted:
            raise OptionError(f"{source} calls itself {game.versioned_name()}")
        _games[wanted] = game
    return game


def find_version(name: str, version: int) -> "type[AnyGame]":
    """The game that a stored file names."""
    name = find_game(name).name
    if f"{name}_v{version}" not in _games:
        raise OptionError(f"this release has no version {version} of {name}")
    return find_game(f"{name}_v{version}")


def loadable_games() -> "list[type[AnyGame]]":
    """Every version of every game. One that cannot be loaded is left out, with a warning."""
    games = []
    for name in installed():
        try:
            games.append(find_game(name))
        except OptionError as failure:
            warnings.warn(str(failure), stacklevel=1)
    return games


def distinct_name(game: "AnyGame") -> str:
    """The bare name, or the versioned one if another version of the game is installed."""
    versions = {other for other in _games if split_version(other)[0] == game.name}
    return game.name if versions <= {game.versioned_name()} else game.versioned_name()


def as_game(game: "str | AnyGame") -> "AnyGame":
    """A game with options as it is; a name stands for its game with the default options."""
    from touchline.envs.core.game import Game

    return game if isinstance(game, Game) else find_game(game).with_options()
