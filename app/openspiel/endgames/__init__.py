"""Games that start from a fixed set of positions, and so can be small enough to solve.

Each module here supplies one game's `GAME` and `positions()`.
"""

import importlib
import json
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import pyspiel

from touchline.envs.catalog import as_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import OptionError, PositionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.openspiel.game import PREFIX, SpielGame, game_type
from touchline.openspiel.node import Node


class Endgame(SpielGame):
    """One chance node chooses among the `deals`: positions as JSON, each with its count."""

    def __init__(self, name: str, game: AnyGame, deals: Counter[str]) -> None:
        self._deals, total = deals, deals.total()
        self.deal_outcomes = [(deal, count / total) for deal, count in enumerate(deals.values())]
        super().__init__(name, game, has_parameters=False)
        self._roots: list[Node] = []
        for position in deals:
            env = GameEnv(game)
            env.reset(seed=len(self._roots), options={"position": json.loads(position)})
            self._roots.append(Node.of(env, keeps_tree=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return Endgame, (self.get_type().short_name, self.touchline_game, self._deals)

    def deal(self, outcomes: list[int]) -> Node:
        return self._roots[outcomes[0]]


class _Registered(Endgame):
    arguments: ClassVar[tuple[str, AnyGame, Counter[str]]]

    def __init__(self, parameters: object) -> None:
        super().__init__(*self.arguments)


def register_endgame(
    name: str, game: str | AnyGame, positions: Iterable[Mapping[str, Any]]
) -> None:
    """Register an OpenSpiel game whose first chance node chooses one of `positions`.

    Such a game can be small enough to solve. A position that is given twice is twice as likely.
    """
    if not isinstance(name, str) or not re.fullmatch(r"\w+", name):
        raise OptionError(f"an endgame's name is letters, digits and _, not {quoted(name)}")
    if name in pyspiel.registered_names():
        raise OptionError(f"OpenSpiel already has a game named {name}")
    try:
        deals = Counter(json.dumps(position) for position in positions)
    except (TypeError, ValueError) as failure:
        raise PositionError(f"positions must be a list of JSON-able dicts: {failure}") from None
    if not deals:
        raise OptionError("an endgame needs at least one position")
    game = as_game(game)
    factory = type("Endgame", (_Registered,), {"arguments": (name, game, deals)})
    pyspiel.register_game(game_type(name, game, {}), factory)


def register_our_endgames() -> None:
    for module in pkgutil.iter_modules(__path__):
        endgame = importlib.import_module(f"{__name__}.{module.name}")
        register_endgame(f"{PREFIX}{module.name}_endgame", endgame.GAME, endgame.positions())
