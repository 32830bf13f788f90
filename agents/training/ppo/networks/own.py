"""A user's torch module as PPO trains it."""

import copy
import warnings
from typing import Self

import torch
from torch import Tensor, nn

from touchline.agents.policy.torch_module import OwnModule, TorchPolicy
from touchline.agents.training.ppo.distributions import NEVER, Categorical, Gaussian
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Outputs
from touchline.agents.training.ppo.networks.decisions import Observations, Observed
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

    def decisions(self, games: TrainingGames, size: int, device: torch.device) -> Observations:
        return Observations(games, size, device)

    def forward(self, inputs: Observed, memory: Tensor | None) -> Outputs:
        observation, mask = inputs
        memory = observation[:, :0] if memory is None else memory
        logits, values, memory = self.module(observation, memory)
        policy = Gaussian(logits) if self.game.vector else Categorical(logits.where(mask, NEVER))
        return Outputs(policy, values[:, None], memory)

    def begin(self, start: TorchPolicy | None, sharpness: float, seed: int) -> None:
        if start is not None:
            self.module.load_state_dict(start.module.state_dict())

    def published(self, sharpness: float) -> TorchPolicy:
        return TorchPolicy(copy.deepcopy(self.module), sharpness)
