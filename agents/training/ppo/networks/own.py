"""A user's torch module as PPO trains it."""

import warnings
from typing import Any, Self

import torch
from torch import Tensor, nn

from touchline.agents.policy import Policy
from touchline.agents.policy.torch_inputs import MoveFeatures
from touchline.agents.policy.torch_module import TorchNetwork, TorchPolicy
from touchline.agents.training.ppo.distributions import Categorical, Gaussian
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Decisions, Outputs
from touchline.agents.training.ppo.networks.decisions import Both, Featured, Observations, Observed
from touchline.agents.training.self_play import SelfPlay
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


class OwnNetwork(ActorCritic):
    def __init__(self, game: AnyGame, name: str, features: str | None = None) -> None:
        super().__init__()
        self.game, self.module = game, TorchNetwork(game, name, features)
        self.memory_size = self.module.memory_size
        if not self.module.has_values:
            raise OptionError(f"PPO needs values, but the network {name!r} gives None")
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

    def decisions(self, games: SelfPlay, size: int, device: torch.device) -> Decisions[Any]:
        if (read := self.module.read) is None:
            return Observations(games, size, device)
        return Both(read, games, size, device)

    def forward(
        self, inputs: Observed | tuple[Observed, Featured], memory: Tensor | None
    ) -> Outputs:
        features = None
        if not isinstance(inputs, Observed):
            inputs, (views, moves, rows, *_) = inputs
            features = MoveFeatures(views, moves, rows, self.module.legal_of(inputs.mask))
        logits, values, memory = self.module(*inputs, memory, features)
        distribution = Gaussian if self.game.vector else Categorical
        return Outputs(distribution(logits), values[:, None], memory)

    def begin(self, start: TorchPolicy | None, sharpness: float, seed: int) -> None:
        if start is not None:
            self.module.load_state_dict(start.module.state_dict())

    def published(self, sharpness: float) -> Policy:
        return self.module.policy(sharpness)
