"""The torch network, and its way into a `Policy`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from touchline.agents.network.features import Floats, Menu, Reader
from touchline.agents.policy import Layers, Policy
from touchline.agents.training.recipes import Recipe
from touchline.agents.training.soap import Soap
from touchline.envs.core.game import AnyGame

_CRITIC_WIDTH = 64
_NEVER = -1e8
_LEAST_SPREAD = 0.25
"""Of a fact's range, so that a rare flag is not blown up."""


class Intake(nn.Linear):
    """A first layer. It standardizes its inputs by scaling its weights, which are fewer."""

    centre: Tensor
    scale: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))

    def calibrate(self, samples: Floats) -> None:
        seen = torch.from_numpy(samples)
        span = seen.amax(dim=0) - seen.amin(dim=0)
        spread = torch.maximum(seen.std(dim=0), _LEAST_SPREAD * span)
        self.centre.copy_(seen.mean(dim=0))
        self.scale.copy_(torch.where(span > 0, 1 / spread, 1))

    def plain(self) -> tuple[Tensor, Tensor]:
        weight = self.weight * self.scale
        return weight, self.bias - weight @ self.centre

    def forward(self, signal: Tensor) -> Tensor:
        return nn.functional.linear(signal, *self.plain())


def _stack(widths: Sequence[int]) -> nn.ModuleList:
    first, *rest = pairwise(widths)
    return nn.ModuleList([Intake(*first), *(nn.Linear(*ends) for ends in rest)])


def _exported(layers: Sequence[Any]) -> Layers:
    parts = (one.plain() if isinstance(one, Intake) else (one.weight, one.bias) for one in layers)
    return tuple((w.detach().numpy().T.copy(), b.detach().numpy().copy()) for w, b in parts)


class Trunk(BaseFeaturesExtractor):
    """The layers over the view, which the actor and the critic share."""

    def __init__(self, space: spaces.Box, game: AnyGame, layers: Sequence[int]) -> None:
        super().__init__(space, layers[-1])
        self.read = Reader(game)
        self.layers = _stack([self.read.view_size, *layers])

    def digest(self, menu: Menu) -> Tensor:
        signal = torch.from_numpy(menu.views)
        for layer in self.layers:
            signal = layer(signal).relu_()
        return signal

    def forward(self, observation: Tensor) -> Tensor:
        no_moves = np.zeros((len(observation), self.read.game.actions.total), dtype=np.bool_)
        return self.digest(self.read(observation.numpy(), no_moves))


class Scorer(nn.Module):
    """One small network gives the logit of each legal move, in the context of its view."""

    def __init__(self, context: int, facts: int, layers: Sequence[int]) -> None:
        super().__init__()
        self.context, self.layers = nn.Linear(context, layers[0]), _stack([facts, *layers, 1])

    def forward(self, digest: Tensor, menu: Menu) -> Tensor:
        """Logits in the shape of `menu.actions`."""
        first, *rest = self.layers
        context = self.context(digest).index_select(0, torch.from_numpy(menu.rows))
        signal = first(torch.from_numpy(menu.moves)).add_(context)
        for layer in rest:
            signal = layer(signal.relu_())
        padded = torch.full((menu.actions.size,), _NEVER)
        logits = padded.index_copy_(0, torch.from_numpy(menu.places), signal[:, 0])
        return logits.view(menu.actions.shape)


class Network(MaskableActorCriticPolicy):
    """SB3's policy, with work spent on the legal actions alone."""

    features_extractor: Trunk
    action_net: Any

    def __init__(self, *arguments: Any, move_layers: Sequence[int], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.move_layers, self.read = move_layers, self.features_extractor.read
        self.action_net = Scorer(self.features_dim, self.read.move_size, move_layers)
        self.optimizer = Soap(self.parameters(), lr=self.optimizer.defaults["lr"])
        self.menus: list[Menu] | None = None
        """While it is a list, it gains the menu of every step, to be learnt from afterwards."""

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"move_layers": self.move_layers}

    def calibrate(self, samples: Menu) -> None:
        intakes: Any = self.features_extractor.layers[0], self.action_net.layers[0]
        intakes[0].calibrate(samples.views)
        intakes[1].calibrate(samples.moves)

    def judge(self, menu: Menu) -> tuple[Tensor, Tensor]:
        """The log-probabilities of `menu.actions`, and the values."""
        digest = self.features_extractor.digest(menu)
        values = self.value_net(self.mlp_extractor.value_net(digest))
        return self.action_net(digest, menu).log_softmax(dim=1), values

    def _menu(self, observation: Any, masks: Any) -> Menu:
        shape = len(observation), self.read.game.actions.total
        legal = np.ones(shape, dtype=np.bool_) if masks is None else np.reshape(masks, shape)
        return self.read(observation.numpy(), np.asarray(legal))

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: NDArray[Any] | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        menu = self._menu(obs, action_masks)
        if self.menus is not None:
            self.menus.append(menu)
        log_odds, values = self.judge(menu)
        if deterministic:
            picks = log_odds.argmax(dim=1, keepdim=True)
        else:
            odds = log_odds.softmax(dim=1).cumsum(dim=1)
            picks = torch.searchsorted(odds, (1 - torch.rand(len(odds), 1)) * odds[:, -1:])
        actions = torch.from_numpy(menu.actions).gather(1, picks)
        return actions[:, 0], values, log_odds.gather(1, picks)[:, 0]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        menu = self._menu(obs, action_masks)
        logits = torch.full((len(menu.views), self.read.game.actions.total), _NEVER)
        legal = menu.actions.ravel()[menu.places]
        logits[menu.rows, legal] = self.judge(menu)[0].flatten()[menu.places]
        return self.action_dist.proba_distribution(action_logits=logits)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution = self.get_distribution(obs, action_masks)
        return self.predict_values(obs), distribution.log_prob(actions), distribution.entropy()

    def sharpen(self, sharpness: float) -> None:
        """Multiply the logits: the noise that explores in training only loses games afterwards."""
        with torch.no_grad():
            for parameter in self.action_net.layers[-1].parameters():
                parameter.mul_(sharpness)

    def as_policy(self) -> Policy:
        view_layers = _exported([*self.features_extractor.layers, self.action_net.context])
        return Policy(self.read, view_layers, _exported(self.action_net.layers))


def network_settings(game: AnyGame, recipe: Recipe) -> dict[str, Any]:
    """SB3's `policy_kwargs` for a `Network`."""
    return {
        "features_extractor_class": Trunk,
        "features_extractor_kwargs": {"game": game, "layers": list(recipe.layers)},
        "move_layers": list(recipe.move_layers),
        "net_arch": {"pi": [], "vf": [_CRITIC_WIDTH]},
        "activation_fn": nn.ReLU,
    }
