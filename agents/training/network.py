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

from touchline.agents.network.features import Floats, LegalFeatures, Reader
from touchline.agents.network.inference import Layers
from touchline.agents.policy import Policy
from touchline.agents.training.recipes import Recipe
from touchline.agents.training.soap import Soap
from touchline.envs.core.game import AnyGame

_CRITIC_WIDTH = 64
_NEVER = -1e8
_LEAST_SPREAD = 0.25
"""Of a feature's range, so that a rare flag is not blown up."""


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

    def embed(self, legal_features: LegalFeatures) -> Tensor:
        signal = torch.from_numpy(legal_features.views)
        for layer in self.layers:
            signal = layer(signal).relu_()
        return signal

    def forward(self, observation: Tensor) -> Tensor:
        no_moves = np.zeros((len(observation), self.read.game.actions.total), dtype=np.bool_)
        return self.embed(self.read(observation.numpy(), no_moves))


class Scorer(nn.Module):
    """One small network gives the logit of each legal move, in the context of its view."""

    def __init__(self, context: int, features: int, layers: Sequence[int]) -> None:
        super().__init__()
        self.context, self.layers = nn.Linear(context, layers[0]), _stack([features, *layers, 1])

    def forward(self, embedding: Tensor, legal_features: LegalFeatures) -> Tensor:
        """Logits in the shape of `legal_features.actions`."""
        first, *rest = self.layers
        context = self.context(embedding).index_select(0, torch.from_numpy(legal_features.rows))
        signal = first(torch.from_numpy(legal_features.moves)).add_(context)
        for layer in rest:
            signal = layer(signal.relu_())
        padded = torch.full((legal_features.actions.size,), _NEVER)
        logits = padded.index_copy_(0, torch.from_numpy(legal_features.places), signal[:, 0])
        return logits.view(legal_features.actions.shape)


class Network(MaskableActorCriticPolicy):
    """SB3's policy, with work spent on the legal actions alone."""

    features_extractor: Trunk
    action_net: Any

    def __init__(self, *arguments: Any, move_layers: Sequence[int], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.move_layers, self.read = move_layers, self.features_extractor.read
        self.action_net = Scorer(self.features_dim, self.read.move_size, move_layers)
        self.optimizer = Soap(self.parameters(), lr=self.optimizer.defaults["lr"])
        self.step_features: list[LegalFeatures] | None = None
        """While it is a list, it gains the features of every step, to be learnt from afterwards."""

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"move_layers": self.move_layers}

    def calibrate(self, samples: LegalFeatures) -> None:
        intakes: Any = self.features_extractor.layers[0], self.action_net.layers[0]
        intakes[0].calibrate(samples.views)
        intakes[1].calibrate(samples.moves)

    def evaluate(self, legal_features: LegalFeatures) -> tuple[Tensor, Tensor]:
        """The log-probabilities of `legal_features.actions`, and the values."""
        embedding = self.features_extractor.embed(legal_features)
        values = self.value_net(self.mlp_extractor.value_net(embedding))
        return self.action_net(embedding, legal_features).log_softmax(dim=1), values

    def _legal_features(self, observation: Any, masks: Any) -> LegalFeatures:
        shape = len(observation), self.read.game.actions.total
        legal = np.ones(shape, dtype=np.bool_) if masks is None else np.reshape(masks, shape)
        return self.read(observation.numpy(), np.asarray(legal))

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: NDArray[Any] | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        legal_features = self._legal_features(obs, action_masks)
        if self.step_features is not None:
            self.step_features.append(legal_features)
        log_probs, values = self.evaluate(legal_features)
        if deterministic:
            picks = log_probs.argmax(dim=1, keepdim=True)
        else:
            cumulative = log_probs.softmax(dim=1).cumsum(dim=1)
            uniform = 1 - torch.rand(len(cumulative), 1)
            picks = torch.searchsorted(cumulative, uniform * cumulative[:, -1:])
        actions = torch.from_numpy(legal_features.actions).gather(1, picks)
        return actions[:, 0], values, log_probs.gather(1, picks)[:, 0]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        legal_features = self._legal_features(obs, action_masks)
        logits = torch.full((len(legal_features.views), self.read.game.actions.total), _NEVER)
        legal = legal_features.actions.ravel()[legal_features.places]
        log_probs = self.evaluate(legal_features)[0].flatten()
        logits[legal_features.rows, legal] = log_probs[legal_features.places]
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
