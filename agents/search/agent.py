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
    """Its compiled part gets one decision a call, so that Ctrl-C is heard between them."""

    game: str
    """The versioned name of the game that the `settings` suit."""
    settings: SearchSettings

    def __call__(self, views: Views) -> NDArray[Any]:
        if (name := views.game.versioned_name()) != self.game:
            raise OptionError(f"this search was loaded for {self.game}, not for {name}")
        decide = _decider(views.game)
        roots, seeds = determinized_states(views)
        spares = np.empty(2, dtype=roots.dtype)
        actions = np.empty(len(views), dtype=np.int64)
        vectors = np.empty((len(views), len(views.game.vector)), dtype=np.float32)
        for row, seed in enumerate(seeds):
            actions[row] = decide(roots[row:], seed, self.settings, spares, vectors[row])
        return vectors if views.game.vector else actions


def _decider(game: AnyGame) -> Any:
    planner = agents_of(game).planner
    if planner is None and game.vector:
        raise OptionError(f"search needs discrete actions in {game.name}, which has no planner")
    return with_heuristic(game, planner or legal_moves.decide)


def search_agent(game: AnyGame, simulations: int | None = None) -> Search:
    """At most `simulations` playouts a decision, by the game's own planner if it has one."""
    settings = agents_of(game).search
    if simulations is not None:
        budget = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        settings = settings._replace(simulations=budget)
    _decider(game)  # refuses a game that it cannot play
    return Search(game.versioned_name(), settings)
