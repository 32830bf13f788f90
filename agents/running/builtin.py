"""Agents that are compiled into the drivers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.abilities import Abilities
from touchline.agents.game_agents import has_heuristic, with_heuristic
from touchline.agents.running import drivers
from touchline.agents.running.drivers import Player
from touchline.agents.views import Views, determinized_states
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


@dataclass(frozen=True)
class BuiltIn(Abilities):
    """`Runner` plays it without leaving compiled code; called directly, it chooses the same."""

    player: Player
    chunk_size, reads_history = 4096, False

    def player_in(self, game: AnyGame) -> Player:
        """The drivers would move at random for a heuristic that the game lacks."""
        if self.player == Player.HEURISTIC and not has_heuristic(game):
            raise OptionError(f"{game.versioned_name()} has no heuristic; choose random or search")
        return self.player

    def __call__(self, views: Views) -> NDArray[Any]:
        game = views.game
        actions = np.empty(len(views), dtype=np.int64)
        vectors = np.empty((len(views), len(game.vector)), dtype=np.float32)
        choose = with_heuristic(game, drivers.choose)
        worlds, seeds = determinized_states(views)
        choose(worlds, int(self.player_in(game)), seeds, actions, vectors)
        return vectors if game.vector else actions


def random_agent(game: AnyGame) -> BuiltIn:
    """Any legal action, each as likely as the next."""
    return BuiltIn(Player.RANDOM)


def heuristic_agent(game: AnyGame) -> BuiltIn:
    """Rules of thumb, as a sensible person would play."""
    return BuiltIn(BuiltIn(Player.HEURISTIC).player_in(game))
