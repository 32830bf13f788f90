"""The `search` baseline: it plays moves out in games whose unseen cards are dealt again."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import SearchSettings, agents_of, with_heuristic
from touchline.agents.search import legal_moves
from touchline.agents.views import Views, determinized_states
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.validation import whole_number

MAX_SIMULATIONS = 100_000


@dataclass(frozen=True)
class Search:
    """`decide` is compiled. It gets one decision a call, so that Ctrl-C is heard between them."""

    decide: Any
    settings: SearchSettings

    def __call__(self, views: Views) -> NDArray[Any]:
        roots, seeds = determinized_states(views)
        spares = np.empty(2, dtype=roots.dtype)
        actions = np.empty(len(views), dtype=np.int64)
        vectors = np.empty((len(views), len(views.game.vector)), dtype=np.float32)
        for row, seed in enumerate(seeds):
            actions[row] = self.decide(roots[row:], seed, self.settings, spares, vectors[row])
        return vectors if views.game.vector else actions


def search_agent(game: AnyGame, simulations: int | None = None) -> Search:
    """At most `simulations` playouts a decision, by the game's own planner if it has one."""
    agents = agents_of(game)
    settings = agents.search
    if simulations is not None:
        budget = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        settings = settings._replace(simulations=budget)
    if agents.planner is None and game.vector:
        raise OptionError(f"search needs discrete actions in {game.name}, which has no planner")
    return Search(with_heuristic(game, agents.planner or legal_moves.decide), settings)
