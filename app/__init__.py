"""Reinforcement-learning environments for four football tabletop games.

Importing this package registers the games with PettingZoo and Gymnasium. It compiles nothing.
"""

import functools
import importlib
from types import ModuleType
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from touchline.envs import catalog
from touchline.envs.core.errors import TouchlineError
from touchline.envs.core.support.release import RELEASE

if TYPE_CHECKING:
    from touchline.envs.core.game import AnyGame

__all__ = ["TouchlineError", "__version__", "register"]
__version__ = RELEASE


def register(game: "type[AnyGame]") -> None:
    """Makes a subclass of `Game` known by its name in this process, and registers its env ids."""
    if catalog.add(game):
        _register_ids(game.versioned_name())


def _aec_env(game: str, /, **options: Any) -> Any:
    from touchline.envs.core.entry_points import EntryPoints

    return EntryPoints(catalog.find_game(game)).env(**options)


def _register_ids(game: str) -> None:
    name, version = catalog.split_version(game)
    if hasattr(pettingzoo, "register"):  # the registry exists from PettingZoo 1.27
        make = functools.partial(_aec_env, game)
        pettingzoo.register("aec", f"touchline/{name}-v{version}", make)
    gymnasium.register(
        f"touchline/{name.title().replace('_', '')}-v{version}",
        entry_point="touchline.agents.single_seat.gymnasium:SingleSeatEnv",
        vector_entry_point="touchline.agents.single_seat.gymnasium:SingleSeatVectorEnv",
        kwargs={"game": game},
    )


def __getattr__(name: str) -> ModuleType:
    """`touchline.agents` and the other packages load when they are first used."""
    if name not in ("agents", "arena", "benchmarks"):
        raise AttributeError(f"module 'touchline' has no attribute {name!r}")
    return importlib.import_module(f"touchline.{name}")


for _game in catalog.installed():
    _register_ids(_game)
