"""A learned belief as a small file that weighs deals without torch."""

import os
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import agents_of
from touchline.agents.policy.archive import Archive
from touchline.agents.policy.features import Floats
from touchline.agents.policy.policy_file import Origin
from touchline.agents.search import beliefs
from touchline.agents.search.beliefs import BeliefNetwork
from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled.jit import Array, Function
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import seat_after
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import imported
from touchline.envs.core.support.files import MEGABYTE

BELIEF_FILE = Archive("belief", 4 * MEGABYTE)
_ARRAYS = ("weights", "biases", "output_weights")


def feature_module(game: AnyGame) -> ModuleType:
    if (module := agents_of(game).belief_features) is None:
        raise OptionError(f"{game.versioned_name()} has no features for a belief")
    return module


def _compiled(game: AnyGame, driver: Function) -> Function:
    return game.rules.compiled(driver, {beliefs.write: feature_module(game).write})


def _write_hands(states: Array, features: Array) -> None:
    clear(features)
    for row in range(len(states)):
        state = states[row]
        for place in range(1, state.seats):
            beliefs.write(state, seat_after(state, state.seat, place), features[row, place - 1])


def hand_features(game: AnyGame, states: NDArray[Any]) -> Floats:
    """Of each game, for each seat but the one to act."""
    size = feature_module(game).FEATURES.itemsize // 4
    features = np.empty((len(states), game.seats - 1, size), np.float32)
    _compiled(game, _write_hands)(states, features)
    return features


def _weigh_each(network: BeliefNetwork, states: Array, log_weights: Array) -> None:
    for row in range(len(states)):
        log_weights[row] = beliefs.log_weight(network, states[row])


@dataclass(frozen=True, eq=False)
class Belief:
    """A small network that tells a search which hidden hands fit how the others have played."""

    game: AnyGame
    weights: Floats = field(repr=False)
    biases: Floats = field(repr=False)
    output_weights: Floats = field(repr=False)

    def __post_init__(self) -> None:
        arrays, units = [getattr(self, name) for name in _ARRAYS], np.size(self.biases)
        shapes = [(feature_module(self.game).FEATURES.itemsize // 4, units), (units,), (units,)]
        for array, shape in zip(arrays, shapes, strict=True):
            fits = getattr(array, "dtype", None) == np.float32 and array.shape == shape
            if not fits or not np.isfinite(array).all():
                raise OptionError(f"a belief's arrays must be finite float32 of shapes {shapes}")

    def require_game(self, game: AnyGame) -> None:
        if (own := self.game.versioned_name()) != game.versioned_name():
            raise OptionError(f"a belief for {own} does not fit {game.versioned_name()}")

    def network(self) -> BeliefNetwork:
        """With room of its own to work in."""
        arrays = (getattr(self, name).flatten() for name in _ARRAYS)
        return BeliefNetwork(*arrays, *(np.empty(size, np.float32) for size in self.weights.shape))

    def __call__(self, deals: Batch) -> NDArray[np.float64]:
        """The log-weight of each game's hands, to its seat to act."""
        self.require_game(deals.game)
        states, log_weights = imported(deals.game, deals.records), np.empty(deals.num_envs)
        _compiled(deals.game, _weigh_each)(self.network(), states, log_weights)
        return log_weights

    def save(
        self, path: str | os.PathLike[str], origin: Origin, *, overwrite: bool = False
    ) -> None:
        """Write it to an `.npz` file, with a header that says how it was made.

        It replaces an earlier belief, and a file of another kind only with `overwrite`.
        """
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        with BELIEF_FILE.output.writing(path, overwrite) as file:
            BELIEF_FILE.pack(file, origin, arrays, BELIEF_FILE.subject(path))


def load_belief(path: str | os.PathLike[str], game: AnyGame) -> Belief:
    """Open the `.npz` file of a belief. It serves every table size and all options of `game`."""
    (origin, arrays), subject = BELIEF_FILE.read(path, Origin), BELIEF_FILE.subject(path)
    if cause := origin.mismatch(game, any_options=True):
        raise OptionError(f"{subject} was trained for {cause}")
    if sorted(arrays) != sorted(_ARRAYS):
        raise OptionError(f"{subject} is damaged: it holds {quoted(sorted(arrays))}")
    try:
        return Belief(game, **arrays)
    except OptionError as refusal:
        raise OptionError(f"{subject} is damaged: {refusal}") from None
