"""Reinforcement-learning environments for four football tabletop games.

Importing this package registers the games with PettingZoo. It compiles nothing.
"""

import pettingzoo

from touchline.envs.catalog import VERSIONS, entry_module
from touchline.envs.core.errors import TouchlineError

__all__ = ["TouchlineError", "__version__"]
__version__ = "0.1.0"


def _register() -> None:
    if not hasattr(pettingzoo, "register"):  # the registry exists from PettingZoo 1.27
        return
    for name, versions in VERSIONS.items():
        for version in versions:
            entry_point = f"{entry_module(name, version)}:env"
            pettingzoo.register("aec", f"touchline/{name}-v{version}", entry_point)


_register()
