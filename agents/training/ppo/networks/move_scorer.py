"""`move_scorer_v0` as PPO trains it."""

import numpy as np
import torch
from torch import Tensor

from touchline.agents.policy.features import Reader
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.registry import load_agent
from touchline.agents.training.opponents import baselines
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Inputs, Outputs
from touchline.agents.training.ppo.networks.layers import (
    Hidden,
    Scorer,
    calibrate,
    exported,
    restore,
    stack,
)
from touchline.agents.training.ppo.networks.settings import ScorerSettings
from touchline.agents.training.rollout import TrainingGames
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

    def read(self, games: TrainingGames) -> Inputs:
        own = self.reader(*games.look(), games.threads)
        if self.critic is None:
            return Inputs(own)
        others = (games.look(place) for place in range(1, games.game.seats))
        views = [self.reader(seen, 0 * mask, games.threads).views for seen, mask in others]
        return Inputs(own, np.hstack(views))

    def forward(self, inputs: Inputs, memory: Tensor) -> Outputs:
        embedding = self.view(inputs.own.views)
        values = self.value(embedding)
        if self.others is not None and self.critic is not None:
            # Detached, so that no hidden card shapes the layers that the policy uses.
            whole = torch.cat([embedding.detach(), self.others(inputs.others)], dim=1)
            values = torch.cat([values, self.critic(whole)], dim=1)
        return Outputs(self.moves(embedding, inputs.own), values, memory)

    def begin(self, start: MoveScorerPolicy | None, sharpness: float, seed: int) -> None:
        """The scale of each feature is learned from games between the baselines."""
        game = self.reader.game
        pool = [load_agent(name, game) for name in baselines(game)]
        games, samples = TrainingGames(game, _SAMPLE_GAMES, [*pool], pool[-1]), []
        games.reset(seed)
        for _ in range(_SAMPLE_STEPS):
            samples.append(self.reader(*games.look()))
            games.step(games.advice())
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
