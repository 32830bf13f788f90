"""`move_scorer_v0` as PPO trains it."""

import functools
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from touchline.agents.policy.features import LegalFeatures, Reader
from touchline.agents.policy.move_scorer.inference import Layers
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.policy.steering.picks import PickReader
from touchline.agents.registry import load_agent
from touchline.agents.training.opponents import baselines
from touchline.agents.training.ppo.distributions import Categorical, Distribution, Gaussian
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Decisions, Outputs
from touchline.agents.training.ppo.networks.compiled.function import CompiledScorer
from touchline.agents.training.ppo.networks.compiled.layout import Layout
from touchline.agents.training.ppo.networks.compiled.ragged import RaggedCategorical
from touchline.agents.training.ppo.networks.compiled.sparse import (
    MOST_FEATURES,
    SparseBatch,
    SparseDecisions,
)
from touchline.agents.training.ppo.networks.decisions import Featured, Features
from touchline.agents.training.ppo.networks.layers import (
    Hidden,
    Scorer,
    calibrate,
    exported,
    restore,
    stack,
)
from touchline.agents.training.ppo.networks.settings import ScorerSettings
from touchline.agents.training.self_play import SelfPlay
from touchline.envs.core.game import AnyGame

VALUE_WIDTH = 64
_SAMPLE_GAMES, _SAMPLE_STEPS = 64, 256
Read = TypeVar("Read", bound=Reader | PickReader)


class PlainScorer(ActorCritic, Generic[Read]):
    """The layers that score each move or pick, in plain torch."""

    def __init__(self, reader: Read, shape: ScorerSettings) -> None:
        super().__init__()
        self.reader, width = reader, shape.layers[-1]
        self.view = stack([reader.view_size, *shape.layers])
        self.moves = Scorer(width, reader.move_size, shape.move_layers)
        self.value = stack([width, VALUE_WIDTH, 1], Hidden)
        self.others = self.critic = None
        if shape.central_critic:
            self.others = stack([(reader.game.seats - 1) * reader.view_size, VALUE_WIDTH])
            self.critic = stack([width + VALUE_WIDTH, VALUE_WIDTH, 1], Hidden)

    def decisions(self, games: SelfPlay, size: int, device: torch.device) -> Decisions[Any]:
        seats = 1 if self.critic is None else games.game.seats
        return Features(self.reader, seats, games, size, device)

    @abstractmethod
    def distribution(self, inputs: Featured, logits: Tensor) -> Distribution: ...

    def forward(self, inputs: Any, memory: Tensor | None = None) -> Outputs:
        own, others = inputs.views.tensor_split([self.reader.view_size], dim=1)
        embedding = self.view(own)
        values = self.value(embedding)
        if self.others is not None and self.critic is not None:
            # Detached, so that no hidden card shapes the layers that the policy uses.
            whole = torch.cat([embedding.detach(), self.others(others)], dim=1)
            values = torch.cat([values, self.critic(whole)], dim=1)
        return Outputs(self.distribution(inputs, self.moves(embedding, inputs)), values)

    def begin(self, start: Any, sharpness: float, seed: int) -> None:
        """The scale of each feature is learned from games between the baselines."""
        game = self.reader.game
        pool = [load_agent(name, game) for name in baselines(game)]
        games, samples = SelfPlay(game, _SAMPLE_GAMES, pool, seed, teacher=pool[-1]), []
        for _ in range(_SAMPLE_STEPS):
            samples.append(self.reader(*games.look()))
            games.advance(games.advice())
        self.calibrate(samples)
        if start is not None:
            self.restore(start, sharpness)

    def calibrate(self, samples: list[LegalFeatures]) -> None:
        views = np.concatenate([sample.views for sample in samples])
        calibrate(self.view, views)
        calibrate(self.moves.layers, np.concatenate([sample.moves for sample in samples]))
        if self.others is not None:
            calibrate(self.others, np.tile(views, self.reader.game.seats - 1))

    def restore(self, start: Any, sharpness: float) -> None:
        restore([*self.view, self.moves.context], start.view_layers)
        restore([*self.moves.layers], start.move_layers, self._factor(sharpness))
        if [len(biases) for _, biases in start.value_layers] == [VALUE_WIDTH, 1]:
            restore([*self.value], start.value_layers)

    def _factor(self, sharpness: float) -> float:
        return 1.0 if self.reader.game.vector else sharpness

    def exported(self, sharpness: float) -> tuple[Layers, Layers, Layers]:
        view = exported([*self.view, self.moves.context])
        moves = exported([*self.moves.layers], self._factor(sharpness))
        return view, moves, exported([*self.value])


class ScorerNetwork(PlainScorer[Reader]):
    def __init__(self, game: AnyGame, shape: ScorerSettings) -> None:
        super().__init__(reader := Reader(game, shape.features), shape)
        view, moves = [reader.view_size, *shape.layers], [reader.move_size, *shape.move_layers, 1]
        self._compiled = CompiledScorer(Layout(view, [shape.layers[-1], VALUE_WIDTH, 1], moves))

    def decisions(self, games: SelfPlay, size: int, device: torch.device) -> Decisions[Any]:
        fits = max(self.reader.view_size, self.reader.move_size) <= MOST_FEATURES
        if device.type == "cpu" and fits and self.critic is None:
            return SparseDecisions(self.reader, games, size)
        return super().decisions(games, size, device)

    def distribution(self, inputs: Featured, logits: Tensor) -> Distribution:
        return Gaussian(logits) if self.reader.game.vector else Categorical(logits)

    def forward(self, inputs: SparseBatch | Featured, memory: Tensor | None = None) -> Outputs:
        is_sparse = isinstance(inputs, SparseBatch)
        return self.frozen()(inputs, memory) if is_sparse else super().forward(inputs)

    def frozen(self) -> Callable[[Any, Tensor | None], Outputs]:
        """It lays out the weights for the compiled passes only once."""
        layers: list[Any] = [*self.view, *self.value, self.moves.context, *self.moves.layers]
        passes = functools.cache(lambda: self._compiled.bound([one.plain() for one in layers]))

        def forward(inputs: SparseBatch | Featured, memory: Tensor | None) -> Outputs:
            if not isinstance(inputs, SparseBatch):
                return self.forward(inputs)
            logits, values, firsts = passes()(inputs)
            if self.reader.game.vector:
                return Outputs(Gaussian(logits.view(len(values), -1)), values[:, None])
            return Outputs(RaggedCategorical(logits, firsts), values[:, None])

        return forward

    def published(self, sharpness: float) -> MoveScorerPolicy:
        return MoveScorerPolicy(self.reader, *self.exported(sharpness))
