"""A policy for continuous actions: a move scorer draws a pick, and more layers steer it."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import Floats, LegalFeatures
from touchline.agents.policy.move_scorer import dense
from touchline.agents.policy.move_scorer.inference import Layers, MoveScorer, draw
from touchline.agents.policy.move_scorer.layers import as_arrays, scorer_layers, stored_layers
from touchline.agents.policy.policy_file import Stored
from touchline.agents.policy.protocol import Policy, require_table
from touchline.agents.policy.steering.picks import PickReader, pick_set_names
from touchline.agents.views import Views, checked_seeds
from touchline.envs.core.compiled.jit import SetOnce
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


class SteeringPolicy(Policy, SetOnce):
    """The steering layers read the view's features and then the pick's.

    They give the mean of each component's steering, and then what sets its spread in training.
    """

    network = "steering_v0"

    def __init__(
        self, read: PickReader, view: Layers, moves: Layers, value: Layers, steering: Layers
    ) -> None:
        self.read, self.game = read, read.game
        self.view_layers, self.move_layers, self.value_layers = view, moves, value
        self.steering_layers = steering
        vars(self).update(features=read.name, has_values=bool(value))
        self._scorer = MoveScorer.of(view, moves, value, read.most_picks)

    @classmethod
    def feature_sets(cls, game: AnyGame) -> list[str]:
        return pick_set_names(game)

    def _picks_of(self, views: Views) -> LegalFeatures:
        require_table(self.game, views)
        if not views.game.vector:
            raise OptionError("this policy needs continuous actions")
        return self.read(views.observation)

    def _steered(self, views: Views, temperature: float) -> tuple[Floats, Floats]:
        """The vectors, and what sets their spreads."""
        picks, width = self._picks_of(views), self.read.width
        logits = self._scorer.evaluate(picks, with_values=False)[0]
        columns = draw(logits, temperature, checked_seeds(views))
        chosen = picks.moves[picks.rows.searchsorted(np.arange(len(views))) + columns]
        signal = np.hstack([picks.views, chosen])
        for number, (weights, biases) in enumerate(self.steering_layers):
            out = np.empty((len(signal), len(biases)), np.float32)
            shape = dense.Shape(len(signal), len(weights), len(biases), number > 0)
            dense.forward_rows(shape, weights.ravel(), biases, signal.ravel(), out.ravel())
            signal = out
        anchors, scales = self.read.ranges(chosen)
        offered = [self.game.components.index(name) for name in views.game.vector]
        return (anchors + scales * signal[:, :width])[:, offered], signal[:, width:][:, offered]

    def all_logits(self, views: Views) -> Floats:
        """Those of the likeliest pick."""
        return np.hstack(self._steered(views, 0))

    def values(self, views: Views) -> Floats:
        return self._scorer.evaluate(self._picks_of(views), with_values=True)[1]

    def __call__(self, views: Views) -> NDArray[Any]:
        return self._steered(views, self.temperature)[0].clip(-1, 1)

    def arrays(self) -> Arrays:
        own = {"value": self.value_layers, "steering": self.steering_layers}
        return as_arrays(view=self.view_layers, move=self.move_layers, **own)

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        read = PickReader(stored.game, stored.features)
        view, moves, value = scorer_layers(stored, read.view_size, read.move_size)
        steering = stored_layers(stored, "steering")
        ends = len(steering[0][0]), len(steering[-1][1])
        if not value or ends != (read.view_size + read.move_size, 2 * read.width):
            raise OptionError(f"{stored.subject} is damaged: its layers do not lead to a vector")
        return cls(read, view, moves, value, steering)
