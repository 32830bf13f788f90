"""The `pretrained` baselines: policy files that ship with a game, written by `touchline train`."""

from pathlib import Path

from touchline.agents.game_agents import agents_of, policy_game
from touchline.agents.policy import load_policy, read_origin
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame

VERSIONS = (0, 1, 2)


def pretrained_path(game: AnyGame, version: int = 0, continuous: bool = False) -> Path:
    """Version 0 has one file, for two seats. Later ones have a file for each table size."""
    if (path := _shipped(game, version, continuous)) is None:
        raise OptionError(
            f"{game.versioned_name()} has no pretrained policy of version {version} "
            f"for {game.seats} seats{' and continuous actions' * continuous}"
        )
    return path


def _shipped(game: AnyGame, version: int, continuous: bool) -> Path | None:
    folder, form = agents_of(game).weights, "_continuous" * continuous
    name = f"pretrained_v{version}_{game.seats}_seats" if version else "pretrained_v0"
    return path if folder and (path := folder / f"{name}{form}.npz").is_file() else None


def _fits(game: AnyGame, version: int, continuous: bool) -> bool:
    """Another deck can give the entities another shape than a network has learned to read."""
    path = pretrained_path(game, version, continuous)
    form = game if continuous else policy_game(game)
    try:
        if read_origin(path).mismatch(form):
            load_policy(path, form, any_options=True)
    except OptionError:
        return False
    return True


def newest_version(game: AnyGame, continuous: bool = False, least: int = 0) -> int:
    """Of those that can play at this table. If none can, loading says why."""
    shipped = [one for one in reversed(VERSIONS[least:]) if _shipped(game, one, continuous)]
    fitting = (one for one in shipped if _fits(game, one, continuous))
    return next(fitting, max(shipped, default=VERSIONS[-1]))


def searched_version(game: AnyGame) -> int:
    """The newest that can guide a search: version 0 has no value head."""
    return newest_version(game, least=1)


def pretrained_file(version: int, game: AnyGame, any_options: bool) -> Path:
    """The path of one that suits the game. It was trained with the default options."""
    path = pretrained_path(game, version, bool(game.vector))
    if cause := read_origin(path).mismatch(game, bool(any_options)):
        raise OptionError(f"pretrained_v{version} was trained for {cause}")
    return path
