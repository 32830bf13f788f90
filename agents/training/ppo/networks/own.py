"""A user's torch module as PPO trains it."""

import copy
import warnings
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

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
        self.game, self.module = game, OwnModule(game, name)
        self.memory_size = self.module.memory_size
        if not any(weights.requires_grad for weights in self.parameters()):
            raise OptionError(f"the network {name!r} has no weights to train")
        for key, part in self.module.own.state_dict(keep_vars=True).items():
            if part.is_complex() or (part.requires_grad and part.itemsize < 4):
                raise OptionError(
                    f"the network {name!r} has {key!r} in {part.dtype}; keep its weights in "
                    "torch.float32, and convert them or use torch.autocast in its forward"
                )
        layers = list(self.modules())
        self._dropouts = {one: one.dropout for one in layers if isinstance(one, nn.RNNBase)}
        rates = [one.p for one in layers if isinstance(one, nn.modules.dropout._DropoutNd)]
        if any([*rates, *self._dropouts.values()]):
            warnings.warn(
                f"the dropout of {name!r} acts only in the warm start, as it would disturb PPO",
                stacklevel=1,
            )
        self.keeps_statistics = len(self.state_dict()) > len(list(self.parameters()))

    def train(self, mode: bool = True) -> Self:
        """cuDNN gives a recurrent layer no gradient in eval mode, so that only stops dropping."""
        super().train(mode)
        for layer, rate in self._dropouts.items():
            layer.training, layer.dropout = True, rate * mode
        return self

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
