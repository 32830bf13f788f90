"""The networks that PPO trains: our own `move_scorer_v0`, or a user's torch module."""

import copy
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from touchline.agents.policy import Policy
from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import NO_ACTION, Floats, LegalFeatures, Reader, num_outputs
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.policy.policy_file import Stored
from touchline.agents.policy.torch_module import OwnModule, TorchPolicy
from touchline.agents.training.ppo.networks.layers import (
    NEVER,
    Hidden,
    Scorer,
    calibrate,
    exported,
    restore,
    stack,
)
from touchline.agents.training.recipes import Recipe
from touchline.agents.training.rollout import TrainingGames
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame

VALUE_WIDTH = 64


class Inputs(NamedTuple):
    """What a network reads of one decision in each game."""

    own: LegalFeatures
    others: Floats | None = None
    """The other seats' views, for a central critic alone."""


class Outputs(NamedTuple):
    logits: Tensor
    """Of `own.actions`; with continuous actions, the means and then what sets their spreads."""
    values: Tensor
    """A column for each value head. Advantages come from the last."""
    memory: Tensor


class ActorCritic(nn.Module, ABC):
    memory_size = 0

    @abstractmethod
    def read(self, games: TrainingGames) -> Inputs: ...

    @abstractmethod
    def forward(self, inputs: Inputs, memory: Tensor) -> Outputs: ...

    @abstractmethod
    def begin(self, samples: list[Inputs], start: Policy | None, sharpness: float) -> None:
        """Get ready for a new run, with the weights of `start` if there is one."""

    @abstractmethod
    def published(self, sharpness: float) -> Policy:
        """An agent that plays with a copy of the weights, and the logits times `sharpness`."""

    @abstractmethod
    def restored(self, arrays: Arrays, subject: str) -> Policy:
        """The agent that has these `arrays()`."""


class ScorerNetwork(ActorCritic):
    def __init__(self, game: AnyGame, recipe: Recipe) -> None:
        super().__init__()
        self.reader, width = Reader(game, recipe.features), recipe.layers[-1]
        self.view = stack([self.reader.view_size, *recipe.layers])
        self.moves = Scorer(width, self.reader.move_size, recipe.move_layers)
        self.value = stack([width, VALUE_WIDTH, 1], Hidden)
        self.others = self.critic = None
        if recipe.central_critic:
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

    def begin(self, samples: list[Inputs], start: Policy | None, sharpness: float) -> None:
        views = np.concatenate([sample.own.views for sample in samples])
        calibrate(self.view, views)
        calibrate(self.moves.layers, np.concatenate([sample.own.moves for sample in samples]))
        if self.others is not None:
            calibrate(self.others, np.tile(views, self.reader.game.seats - 1))
        if not isinstance(start, MoveScorerPolicy):
            return
        restore([*self.view, self.moves.context], start.view_layers)
        restore([*self.moves.layers], start.move_layers, self._factor(sharpness))
        if [len(biases) for _, biases in start.value_layers] == [VALUE_WIDTH, 1]:
            restore([*self.value], start.value_layers)

    def _factor(self, sharpness: float) -> float:
        return 1.0 if self.reader.game.vector else sharpness

    def published(self, sharpness: float) -> Policy:
        view = exported([*self.view, self.moves.context])
        moves = exported([*self.moves.layers], self._factor(sharpness))
        return MoveScorerPolicy(self.reader, view, moves, exported([*self.value]))

    def restored(self, arrays: Arrays, subject: str) -> Policy:
        return MoveScorerPolicy.from_stored(
            Stored(self.reader.game, self.reader.name, arrays, subject)
        )


class OwnNetwork(ActorCritic):
    def __init__(self, game: AnyGame, name: str) -> None:
        super().__init__()
        self.game, self.module = game, OwnModule(game, name).train()
        self.memory_size = self.module.memory_size
        if not any(weights.requires_grad for weights in self.parameters()):
            raise OptionError(f"the network {name!r} has no weights to train")

    def read(self, games: TrainingGames) -> Inputs:
        (observation, mask), every = games.look(), np.arange(num_outputs(self.game))
        actions = np.where(mask, every, NO_ACTION) if mask.size else np.tile(every, (len(mask), 1))
        no_moves, no_rows = np.empty((0, 0), np.float32), np.empty(0, np.int64)
        return Inputs(LegalFeatures(observation, no_moves, no_rows, no_rows, actions))

    def forward(self, inputs: Inputs, memory: Tensor) -> Outputs:
        observation = torch.from_numpy(inputs.own.views).to(memory.device).float()
        illegal = torch.from_numpy(inputs.own.actions == NO_ACTION).to(memory.device)
        logits, values, memory = self.module(observation, memory)
        return Outputs(logits.masked_fill(illegal, NEVER), values[:, None], memory)

    def begin(self, samples: list[Inputs], start: Policy | None, sharpness: float) -> None:
        if isinstance(start, TorchPolicy):
            self.module.load_state_dict(start.module.state_dict())

    def published(self, sharpness: float) -> TorchPolicy:
        return TorchPolicy(copy.deepcopy(self.module), sharpness)

    def restored(self, arrays: Arrays, subject: str) -> TorchPolicy:
        return TorchPolicy.from_stored(Stored(self.game, None, arrays, subject, self.module.name))
