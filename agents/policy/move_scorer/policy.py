"""A policy that scores each legal move from its features, in compiled code."""

from collections.abc import Hashable
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.abilities import CompiledTurn
from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import Floats, LegalFeatures, Reader, num_outputs
from touchline.agents.policy.move_scorer.inference import Layers, MoveScorer
from touchline.agents.policy.move_scorer.layers import as_arrays, scorer_layers
from touchline.agents.policy.move_scorer.seated import CompiledForm
from touchline.agents.policy.move_scorer.turn import bind_turn
from touchline.agents.policy.policy_file import Stored
from touchline.agents.policy.protocol import Policy, require_table
from touchline.agents.running.drivers import RunnerArrays
from touchline.agents.views import Views
from touchline.envs.core.compiled.jit import SetOnce
from touchline.envs.core.compiled.side_by_side import Job
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


class MoveScorerPolicy(Policy, SetOnce):
    """What the view's layers make of the view is added to the first layer over each move.

    The value's layers, which format 1 lacks, take the input of the view's last layer.
    """

    network = "move_scorer_v0"

    def __init__(
        self, read: Reader, view_layers: Layers, move_layers: Layers, value_layers: Layers = ()
    ) -> None:
        self.read, self.game = read, read.game
        self.view_layers, self.move_layers = view_layers, move_layers
        self.value_layers = value_layers
        vars(self).update(features=read.name, has_values=bool(value_layers))
        self._scorer = MoveScorer.of(view_layers, move_layers, value_layers, num_outputs(self.game))

    def _features_of(self, views: Views) -> LegalFeatures:
        require_table(self.game, views)
        return self.read(views.observation, views.action_mask)

    def logits(self, legal_features: LegalFeatures) -> Floats:
        """Of `legal_features.actions`, with minus infinity for the padding."""
        return self._scorer.evaluate(legal_features, with_values=False)[0]

    def all_logits(self, views: Views) -> Floats:
        legal_features = self._features_of(views)
        actions, places = legal_features.actions.ravel(), legal_features.places
        logits = np.full((len(views), self._scorer.most_moves), -np.inf, np.float32)
        logits[legal_features.rows, actions[places]] = self.logits(legal_features).ravel()[places]
        return logits

    def values(self, views: Views) -> Floats:
        if not self.has_values:
            raise OptionError("this policy has no value head, as format 1 kept none")
        return self._scorer.evaluate(self._features_of(views), with_values=True)[1]

    def __call__(self, views: Views) -> NDArray[Any]:
        legal_features = self._features_of(views)
        return self._drawn(views, self.logits(legal_features), legal_features.actions)

    def tempered(self) -> "MoveScorerPolicy":
        """The same play at a temperature of 1, with the last layer scaled in its place."""
        *hidden, (weights, biases) = self.move_layers
        moves = *hidden, (weights / self.temperature, biases / self.temperature)
        policy = MoveScorerPolicy(self.read, self.view_layers, moves, self.value_layers)
        return policy.with_objective(self.objective)

    def compiled_form(self) -> CompiledForm | None:
        return None if self.game.vector else CompiledForm(self.read, self._scorer)

    def compiled_turn(self, game: AnyGame) -> CompiledTurn | None:
        """At another table there is none, so that it is called with `Views` and refuses."""
        fits = self.game.rules is game.rules and self.game.seats == game.seats and not game.vector
        form = self.compiled_form()
        return partial(bind_turn, form, self.temperature) if fits and form else None

    def compile_jobs(self, game: AnyGame) -> dict[Hashable, Job]:
        if (turn := self.compiled_turn(game)) is None:
            return {}
        bind = partial(turn, 0, RunnerArrays.empty(game, 0))
        return {(*self.read.bindings.values(),): Job(f"{game.name} network", bind)}

    def arrays(self) -> Arrays:
        return as_arrays(view=self.view_layers, move=self.move_layers, value=self.value_layers)

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        read = Reader(stored.game, stored.features)
        return cls(read, *scorer_layers(stored, read.view_size, read.move_size))
