"""Decisions as a policy's network reads them: facts about each view, and about each legal move."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import agents_of
from touchline.agents.network.drivers import write_facts
from touchline.agents.network.feature_sets import write
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame, copy_of

Floats = NDArray[np.float32]
NO_ACTION = -1


class Menu(NamedTuple):
    views: Floats
    moves: Floats
    """The legal moves of all the views, one after another."""
    rows: NDArray[np.int64]
    """The view that each move belongs to."""
    places: NDArray[np.int64]
    """Where each move lies in the flattened `actions`."""
    actions: NDArray[np.int64]
    """A row of legal actions for each view, padded with `NO_ACTION`."""


class Reader:
    """Makes menus. A game with no facts gives its observation, and each action one-hot."""

    def __init__(self, game: AnyGame) -> None:
        self.game, self._blank = game, game.new_records(1)
        module = agents_of(game).features.get("features_v0")
        self.has_facts = module is not None
        self.view_size, self.move_size = game.layout.size(game.seats), game.actions.total
        if module is not None:
            self._bindings = {write: module.write}
            self.view_size = module.VIEW_FACTS.itemsize // 4
            self.move_size = module.MOVE_FACTS.itemsize // 4

    def __call__(self, observation: NDArray[Any], mask: NDArray[Any]) -> Menu:
        game, count = self.game, len(observation)
        shapes = (count, game.layout.size(game.seats)), (count, game.actions.total)
        if (observation.shape, mask.shape) != shapes:
            raise OptionError(f"observations and masks must have the shapes {shapes}")
        rows, legal = np.divmod(np.flatnonzero(mask != 0), game.actions.total)
        sizes = np.bincount(rows, minlength=count)
        ends = sizes.cumsum()
        actions = np.full((count, sizes.max(initial=1)), NO_ACTION)
        places = rows * actions.shape[1] + np.arange(len(rows)) - (ends - sizes)[rows]
        actions.ravel()[places] = legal
        moves = np.zeros((len(rows), self.move_size), dtype=np.float32)
        if self.has_facts:
            views = np.zeros((count, self.view_size), dtype=np.float32)
            seen = np.require(observation, game.layout.dtype, ["C", "W"])
            blank = copy_of(self._blank)
            game.rules.compiled(write_facts, self._bindings)(blank, seen, legal, ends, views, moves)
        else:
            views = observation.astype(np.float32)
            moves[np.arange(len(rows)), legal] = 1
        return Menu(views, moves, rows, places, actions)
