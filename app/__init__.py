"""Reinforcement-learning environments for four football tabletop games.

Importing this package registers the games with PettingZoo and Gymnasium. It compiles nothing.
"""

import importlib
from types import ModuleType

import gymnasium
import pettingzoo

from touchline.envs.catalog import VERSIONS, entry_module
from touchline.envs.core.errors import TouchlineError

__all__ = ["TouchlineError", "__version__"]
__version__ = "0.1.0"


def _register(name: str, version: int) -> None:
    if hasattr(pettingzoo, "register"):  # the registry exists from PettingZoo 1.27
        entry_point = f"{entry_module(name, version)}:env"
        pettingzoo.register("aec", f"touchline/{name}-v{version}", entry_point)
    gymnasium.register(
        f"touchline/{name.title().replace('_', '')}-v{version}",
        entry_point="touchline.agents.single_seat.gymnasium:SingleSeatEnv",
        vector_entry_point="touchline.agents.single_seat.gymnasium:SingleSeatVectorEnv",
        kwargs={"game": f"{name}_v{version}"},
    )


def __getattr__(name: str) -> ModuleType:
    """`touchline.agents` and the other packages load when they are first used."""
    if name not in ("agents", "arena", "benchmarks"):
        raise AttributeError(f"module 'touchline' has no attribute {name!r}")
    return importlib.import_module(f"touchline.{name}")


for _name, _versions in VERSIONS.items():
    for _version in _versions:
        _register(_name, _version)
