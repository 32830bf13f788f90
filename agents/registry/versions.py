"""Which version of a game a bare name means, when stored files take part."""

import os
from collections.abc import Iterable, Mapping

from touchline.agents.policy import read_origin
from touchline.agents.registry import named_agent
from touchline.envs.catalog import find_game, find_version, installed, split_version
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import folded

StoredGames = Mapping[str, tuple[str, int]]
"""The name and version of the game that each file was made for, by its path."""


def game_for(
    name: str, agents: Iterable[object] = (), stored: StoredGames | None = None
) -> type[AnyGame]:
    """The version that `name` gives; or that of the agents' files and `stored`; or the newest.

    A file of another game has no say here, and is refused when it is loaded.
    """
    game = find_game(name)
    versions = [one for one in installed() if split_version(one)[0] == game.name]
    if folded(str(name)) != folded(game.name) or len(versions) == 1:
        return game
    files = dict(stored or {})
    for agent in agents:
        if isinstance(agent, str | os.PathLike):
            for path in named_agent(agent).policy_files():
                origin = read_origin(path)
                files[str(path)] = origin.game, origin.version
    paths = {version: path for path, (of, version) in files.items() if of == game.name}
    if len(paths) > 1:
        found = " and ".join(f"{path!r} is of {game.name}_v{v}" for v, path in paths.items())
        raise OptionError(f"files of different versions cannot play together: {found}")
    return find_version(game.name, *paths) if paths else game
