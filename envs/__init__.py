"""The games. Import one by its versioned name: `from touchline.envs import booked_v0`."""

import pkgutil
from typing import TYPE_CHECKING

from touchline.envs.catalog import find_game
from touchline.envs.core.errors import (
    ActionError,
    DivergenceError,
    OptionError,
    OrderError,
    PositionError,
    TouchlineError,
)

__all__ = [
    "ActionError",
    "Batch",
    "Channels",
    "DivergenceError",
    "Entities",
    "EntitySet",
    "Freehand",
    "GameEnv",
    "OptionError",
    "OrderError",
    "PositionError",
    "Step",
    "TouchlineError",
    "find_game",
]
_MODULES = {"Batch": "batch", "Freehand": "moves", "GameEnv": "aec", "Step": "batch"}
_MODULES |= dict.fromkeys(("Channels", "Entities", "EntitySet"), "entities")

if TYPE_CHECKING:
    from touchline.envs.core.aec import GameEnv
    from touchline.envs.core.batch import Batch, Step
    from touchline.envs.core.entities import Channels, Entities, EntitySet
    from touchline.envs.core.moves import Freehand
else:

    def __getattr__(name):
        """These names need numba, which `import touchline` must not wait for."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return pkgutil.resolve_name(f"{__name__}.core.{_MODULES[name]}:{name}")
