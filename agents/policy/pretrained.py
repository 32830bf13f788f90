"""The `pretrained` baselines: policy files that ship with a game, written by `touchline train`."""

from pathlib import Path

from touchline.agents.game_agents import agents_of
from touchline.agents.policy import read_origin
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


def pretrained_path(game: AnyGame, version: int = 0, continuous: bool = False) -> Path:
    """Version 0 has one file, for two seats. Later ones have a file for each table size."""
    folder, form = agents_of(game).weights, "_continuous" * continuous
    name = f"pretrained_v{version}_{game.seats}_seats" if version else "pretrained_v0"
    if folder is None or not (path := folder / f"{name}{form}.npz").is_file():
        raise OptionError(
            f"{game.versioned_name()} has no pretrained policy of version {version} "
            f"for {game.seats} seats{' and continuous actions' * continuous}"
        )
    return path


def pretrained_file(version: int, game: AnyGame, any_options: bool) -> Path:
    """The path of one that suits the game. It was trained with the default options."""
    path = pretrained_path(game, version, bool(game.vector))
    if cause := read_origin(path).mismatch(game, bool(any_options)):
        raise OptionError(f"pretrained_v{version} was trained for {cause}")
    return path
