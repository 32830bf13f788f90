"""The torch network, and its way into a `Policy`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from touchline.agents.policy import Floats, Policy
from touchline.agents.training.recipes import Recipe
from touchline.agents.training.soap import Soap
from touchline.envs.core.game import AnyGame

_CRITIC_WIDTH = 64
_LEAST_SPREAD = 0.25
"""Of a column's range, so that a rare flag is not blown up."""


class Trunk(BaseFeaturesExtractor):
    """The layers that the actor and the critic share, which halves the cost of a step."""

    columns: Tensor
    centre: Tensor
    scale: Tensor

    def __init__(self, space: spaces.Box, columns: Sequence[int], layers: Sequence[int]) -> None:
        super().__init__(space, layers[-1])
        span = (space.high.astype(np.float32) - space.low)[list(columns)]
        self.register_buffer("columns", torch.tensor(columns), persistent=False)
        self.register_buffer("centre", torch.zeros(len(columns)))
        self.register_buffer("scale", torch.tensor(1 / span))
        self.layers = nn.ModuleList(nn.Linear(*ends) for ends in pairwise([len(columns), *layers]))

    def calibrate(self, views: NDArray[Any]) -> None:
        """Standardize what varies in these views; the rest stays scaled by the layout's bounds.

        The bounds alone are too loose: a hand of 7 cards out of a possible 127 would vanish.
        """
        seen = torch.tensor(views[:, self.columns.numpy()], dtype=torch.float32)
        span = seen.amax(dim=0) - seen.amin(dim=0)
        spread = torch.maximum(seen.std(dim=0), _LEAST_SPREAD * span)
        self.centre.copy_(seen.mean(dim=0))
        self.scale.copy_(torch.where(span > 0, 1 / spread, self.scale))

    def forward(self, observation: Tensor) -> Tensor:
        columns = self.columns.expand(len(observation), -1)
        signal = observation.gather(1, columns).float().sub_(self.centre).mul_(self.scale)
        for layer in self.layers:
            signal = layer(signal).relu_()
        return signal


class Network(MaskableActorCriticPolicy):
    """SB3's policy with one softmax a pass, where its masked distribution takes several."""

    features_extractor: Trunk

    def judge(self, observation: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of every action, and the value."""
        features = self.features_extractor(observation)
        logits = self.action_net(features) + (masks.float() - 1) * 1e8
        return logits.log_softmax(dim=1), self.value_net(self.mlp_extractor.value_net(features))

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: NDArray[Any] | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        if deterministic or action_masks is None:
            return super().forward(obs, deterministic, action_masks)
        log_odds, values = self.judge(obs, torch.as_tensor(action_masks))
        odds = log_odds.softmax(dim=1).cumsum(dim=1)
        actions = torch.searchsorted(odds, (1 - torch.rand(len(odds), 1)) * odds[:, -1:])
        return actions[:, 0], values, log_odds.gather(1, actions)[:, 0]

    def sharpen(self, sharpness: float) -> None:
        """Multiply the logits: the noise that explores in training only loses games afterwards."""
        with torch.no_grad():
            for parameter in self.action_net.parameters():
                parameter.mul_(sharpness)

    def as_policy(self) -> Policy:
        def plain(tensor: Any) -> Floats:
            return np.array(tensor.detach().numpy(), order="C")

        trunk = self.features_extractor
        dense: list[Any] = [*trunk.layers, self.action_net]
        layers = tuple((plain(layer.weight.T), plain(layer.bias)) for layer in dense)
        return Policy(trunk.columns.numpy(), plain(trunk.centre), plain(trunk.scale), layers)


def network_settings(game: AnyGame, recipe: Recipe) -> dict[str, Any]:
    """SB3's `policy_kwargs` for a `Network`."""
    sections = game.layout.decode(np.arange(game.layout.size(game.seats)), game.seats)
    seen = [columns.ravel() for name, columns in sections.items() if name not in recipe.unseen]
    return {
        "features_extractor_class": Trunk,
        "features_extractor_kwargs": {
            "columns": sorted(np.concatenate(seen).tolist()),
            "layers": list(recipe.layers),
        },
        "net_arch": {"pi": [], "vf": [_CRITIC_WIDTH]},
        "activation_fn": nn.ReLU,
        "optimizer_class": Soap,
    }
