"""`move_scorer_v0` as PPO trains it."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from touchline.agents.policy.features import Reader
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.registry import load_agent
from touchline.agents.training.opponents import baselines
from touchline.agents.training.ppo.distributions import Categorical, Gaussian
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


class ScorerNetwork(ActorCritic):
    def __init__(self, game: AnyGame, shape: ScorerSettings) -> None:
        super().__init__()
        self.reader, width = Reader(game, shape.features), shape.layers[-1]
        self.view = stack([self.reader.view_size, *shape.layers])
        self.moves = Scorer(width, self.reader.move_size, shape.move_layers)
        self.value = stack([width, VALUE_WIDTH, 1], Hidden)
        self.others = self.critic = None
        if shape.central_critic:
            self.others = stack([(game.seats - 1) * self.reader.view_size, VALUE_WIDTH])
            self.critic = stack([width + VALUE_WIDTH, VALUE_WIDTH, 1], Hidden)
        view, moves = self.reader.view_size, self.reader.move_size
        widths = [view, *shape.layers], [width, VALUE_WIDTH, 1], [moves, *shape.move_layers, 1]
        self._compiled = CompiledScorer(Layout(*widths))

    def decisions(self, games: SelfPlay, size: int, device: torch.device) -> Decisions[Any]:
        reader, is_central = self.reader, self.critic is not None
        fits = max(reader.view_size, reader.move_size) <= MOST_FEATURES
        if device.type == "cpu" and fits and not is_central:
            return SparseDecisions(reader, games, size)
        return Features(reader, games.game.seats if is_central else 1, games, size, device)

    def forward(self, inputs: SparseBatch | Featured, memory: Tensor | None = None) -> Outputs:
        if isinstance(inputs, SparseBatch):
            return self.frozen()(inputs, memory)
        own, others = inputs.views.tensor_split([self.reader.view_size], dim=1)
        embedding = self.view(own)
        values = self.value(embedding)
        if self.others is not None and self.critic is not None:
            # Detached, so that no hidden card shapes the layers that the policy uses.
            whole = torch.cat([embedding.detach(), self.others(others)], dim=1)
            values = torch.cat([values, self.critic(whole)], dim=1)
        distribution = Gaussian if self.reader.game.vector else Categorical
        return Outputs(distribution(self.moves(embedding, inputs)), values)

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

    def begin(self, start: MoveScorerPolicy | None, sharpness: float, seed: int) -> None:
        """The scale of each feature is learned from games between the baselines."""
        game = self.reader.game
        pool = [load_agent(name, game) for name in baselines(game)]
        games, samples = SelfPlay(game, _SAMPLE_GAMES, pool, seed, teacher=pool[-1]), []
        for _ in range(_SAMPLE_STEPS):
            samples.append(self.reader(*games.look()))
            games.advance(games.advice())
        views = np.concatenate([sample.views for sample in samples])
        calibrate(self.view, views)
        calibrate(self.moves.layers, np.concatenate([sample.moves for sample in samples]))
        if self.others is not None:
            calibrate(self.others, np.tile(views, game.seats - 1))
        if start is None:
            return
        restore([*self.view, self.moves.context], start.view_layers)
        restore([*self.moves.layers], start.move_layers, self._factor(sharpness))
        if [len(biases) for _, biases in start.value_layers] == [VALUE_WIDTH, 1]:
            restore([*self.value], start.value_layers)

    def _factor(self, sharpness: float) -> float:
        return 1.0 if self.reader.game.vector else sharpness

    def published(self, sharpness: float) -> MoveScorerPolicy:
        view = exported([*self.view, self.moves.context])
        moves = exported([*self.moves.layers], self._factor(sharpness))
        return MoveScorerPolicy(self.reader, view, moves, exported([*self.value]))
