"""The `search` baseline: it plays moves out in games whose unseen cards are dealt again."""

import importlib
import importlib.util
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents import heuristic
from touchline.agents.search import legal_moves
from touchline.agents.search.sequential_halving import Effort
from touchline.agents.views import Views
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.validation import whole_number

MAX_SIMULATIONS = 100_000
EFFORTS = {
    "booked": Effort(simulations=128, laps=24, doubt=2.0, haste=0.0),
    "card_battler": Effort(simulations=1000, laps=4, doubt=1.5, haste=0.0),
    "champion": Effort(simulations=500, laps=4, doubt=1.5, haste=0.0),
    "fito_football": Effort(simulations=256, laps=1, doubt=0.5, haste=0.25),
}
"""Tuned against the heuristic. A game's `estimate` is exploited if playouts stop too soon."""
_UNTUNED = Effort(simulations=200, laps=1000, doubt=1.0, haste=0.0)


@dataclass(frozen=True)
class Search:
    """`decide` is compiled. It gets one decision a call, so that Ctrl-C is heard between them."""

    decide: Any
    effort: Effort

    def __call__(self, views: Views) -> NDArray[Any]:
        worlds = views.worlds()
        spares = np.empty(2, dtype=worlds.dtype)
        actions = np.empty(len(views), dtype=np.int64)
        vectors = np.empty((len(views), len(views.game.vector)), dtype=np.float32)
        for row, seed in enumerate(views.seeds):
            actions[row] = self.decide(worlds[row:], seed, self.effort, spares, vectors[row])
        return vectors if views.game.vector else actions


def search_agent(game: AnyGame, simulations: int | None = None) -> Search:
    """At most `simulations` playouts a decision, by the game's own planner if it has one."""
    effort = EFFORTS.get(game.name, _UNTUNED)
    if simulations is not None:
        budget = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        effort = effort._replace(simulations=budget)
    planner = f"touchline.agents.compiled.{game.name}_planner"
    if importlib.util.find_spec(planner) is not None:
        return Search(
            game.rules.compiled(
                importlib.import_module(planner).decide, heuristic.bindings(game.name)
            ),
            effort,
        )
    if game.vector:
        raise OptionError(f"search needs discrete actions in {game.name}, which has no planner")
    return Search(game.rules.compiled(legal_moves.decide, heuristic.bindings(game.name)), effort)
