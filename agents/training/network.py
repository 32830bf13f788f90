"""`move_scorer_v0` as a stable-baselines3 policy. A `model.zip` pickles these classes by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from touchline.agents.policy.features import LegalFeatures, Reader
from touchline.agents.training.ppo.networks.layers import NEVER, Scorer, stack
from touchline.agents.training.ppo.networks.move_scorer import VALUE_WIDTH, ScorerNetwork
from touchline.agents.training.ppo.networks.settings import ScorerSettings
from touchline.agents.training.ppo.soap import Soap
from touchline.envs.core.game import AnyGame


class Trunk(BaseFeaturesExtractor):
    """The layers over the view, which the actor and the critic share."""

    def __init__(
        self, space: spaces.Box, game: AnyGame, layers: Sequence[int], features: str | None = None
    ) -> None:
        super().__init__(space, layers[-1])
        self.read = Reader(game, features)
        self.layers = stack([self.read.view_size, *layers])

    def embed(self, legal_features: LegalFeatures) -> Tensor:
        embedding: Tensor = self.layers(legal_features.views)
        return embedding.relu()

    def forward(self, observation: Tensor) -> Tensor:
        no_moves = np.zeros((len(observation), self.read.game.actions.total), dtype=np.bool_)
        return self.embed(self.read(observation.numpy(force=True), no_moves))


class Network(MaskableActorCriticPolicy):
    """SB3's policy, with work spent on the legal actions alone."""

    features_extractor: Trunk
    action_net: Any

    def __init__(self, *arguments: Any, move_layers: Sequence[int], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.move_layers, self.read = move_layers, self.features_extractor.read
        self.action_net = Scorer(self.features_dim, self.read.move_size, move_layers)
        self.optimizer = Soap(self.parameters(), lr=self.optimizer.defaults["lr"])

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"move_layers": self.move_layers}

    @classmethod
    def arguments(cls, game: AnyGame, shape: ScorerSettings) -> dict[str, Any]:
        """The `policy_kwargs` of a model."""
        trunk = {"game": game, "layers": list(shape.layers), "features": shape.features}
        return {
            "features_extractor_class": Trunk,
            "features_extractor_kwargs": trunk,
            "move_layers": list(shape.move_layers),
            "net_arch": {"pi": [], "vf": [VALUE_WIDTH]},
            "activation_fn": nn.ReLU,
        }

    def take_weights(self, network: ScorerNetwork) -> None:
        own = self.features_extractor.layers, self.action_net
        value = self.mlp_extractor.value_net[0], self.value_net
        for layers, theirs in zip(
            (*own, *value), (network.view, network.moves, *network.value), strict=True
        ):
            layers.load_state_dict(theirs.state_dict())

    def _evaluate(self, observation: Any, masks: Any) -> tuple[MaskableDistribution, Tensor]:
        """The features are computed on the CPU, wherever the layers are."""
        shape = len(observation), self.read.game.actions.total
        if isinstance(masks, Tensor):
            masks = masks.numpy(force=True)
        legal = np.ones(shape, dtype=np.bool_) if masks is None else np.reshape(masks, shape)
        features = self.read(observation.numpy(force=True), legal)
        embedding = self.features_extractor.embed(features)
        log_probs = self.action_net(embedding, features).log_softmax(dim=1).flatten()
        logits = log_probs.new_full(shape, NEVER)
        indices = features.rows, features.actions.ravel()[features.places], features.places
        rows, actions, places = (torch.from_numpy(one).to(self.device) for one in indices)
        logits[rows, actions] = log_probs[places]
        values = self.value_net(self.mlp_extractor.value_net(embedding))
        return self.action_dist.proba_distribution(action_logits=logits), values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: NDArray[Any] | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._evaluate(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self._evaluate(obs, action_masks)[0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._evaluate(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()
