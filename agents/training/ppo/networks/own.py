"""A user's torch module as PPO trains it."""

import copy

import numpy as np
import torch
from torch import Tensor

from touchline.agents.policy.features import NO_ACTION, LegalFeatures, num_outputs
from touchline.agents.policy.torch_module import OwnModule, TorchPolicy
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Inputs, Outputs
from touchline.agents.training.ppo.networks.layers import NEVER
from touchline.agents.training.rollout import TrainingGames
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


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

    def begin(self, start: TorchPolicy | None, sharpness: float, seed: int) -> None:
        if start is not None:
            self.module.load_state_dict(start.module.state_dict())

    def published(self, sharpness: float) -> TorchPolicy:
        return TorchPolicy(copy.deepcopy(self.module), sharpness)
