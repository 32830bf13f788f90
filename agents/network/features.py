"""Decisions as a policy's network reads them: features of each view and of each legal move."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import agents_of
from touchline.agents.network import feature_sets
from touchline.envs.core.compiled.jit import Array, SetOnce
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame, copy_of

Floats = NDArray[np.float32]
NO_ACTION = -1
OBSERVATION = "observation"
"""The feature set that every game has: its observation, and each action one-hot."""


class LegalFeatures(NamedTuple):
    """The features of some views, and of the legal moves of each."""

    views: Floats
    moves: Floats
    """The legal moves of all the views, one after another."""
    rows: NDArray[np.int64]
    """The view that each move belongs to."""
    places: NDArray[np.int64]
    """Where each move lies in the flattened `actions`."""
    actions: NDArray[np.int64]
    """A row of legal actions for each view, padded with `NO_ACTION`."""


def _write_features(
    blank: Array, observation: Array, legal: Array, ends: Array, views: Array, moves: Array
) -> None:
    """The legal actions of row `i` are those of `legal` up to `ends[i]`."""
    start = 0
    for row in range(len(observation)):
        end = ends[row]
        feature_sets.write(
            blank[0], observation[row], legal[start:end], views[row], moves[start:end]
        )
        start = end


class Reader(SetOnce):
    """Computes a feature set. Without a name it is `features_v0`, or else the observation."""

    def __init__(self, game: AnyGame, name: str | None = None) -> None:
        self.game, self._blank, modules = game, game.new_records(1), agents_of(game).features
        self.name = name or ("features_v0" if "features_v0" in modules else OBSERVATION)
        module = None if self.name == OBSERVATION else modules[self.name]
        self.has_feature_set = module is not None
        if module is None:
            self.view_size, self.move_size = game.layout.size(game.seats), game.actions.total
        else:
            self._bindings = {feature_sets.write: module.write}
            self.view_size = module.VIEW_FEATURES.itemsize // 4
            self.move_size = module.MOVE_FEATURES.itemsize // 4

    def __call__(self, observation: NDArray[Any], mask: NDArray[Any]) -> LegalFeatures:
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
        if self.has_feature_set:
            views = np.zeros((count, self.view_size), dtype=np.float32)
            seen = np.require(observation, game.layout.dtype, ["C", "W"])
            blank = copy_of(self._blank)
            game.rules.compiled(_write_features, self._bindings)(
                blank, seen, legal, ends, views, moves
            )
        else:
            views = observation.astype(np.float32)
            moves[np.arange(len(rows)), legal] = 1
        return LegalFeatures(views, moves, rows, places, actions)
