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
from torch import Tensor

from touchline.agents.policy.features import LegalFeatures, Reader
from touchline.agents.training.ppo.distributions import Categorical
from touchline.agents.training.ppo.networks.layers import NEVER, Scorer, stack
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
        return self.embed(self.read(observation.numpy(), no_moves))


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
        log_probs, values = self.evaluate(legal_features)
        policy = Categorical(log_probs, legal_features.actions)
        picks = log_probs.argmax(dim=1, keepdim=True) if deterministic else policy.sample()
        actions = torch.from_numpy(legal_features.actions).gather(1, picks)
        return actions[:, 0], values, log_probs.gather(1, picks)[:, 0]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        legal_features = self._legal_features(obs, action_masks)
        logits = torch.full((len(legal_features.views), self.read.game.actions.total), NEVER)
        legal = legal_features.actions.ravel()[legal_features.places]
        log_probs = self.evaluate(legal_features)[0].flatten()
        logits[legal_features.rows, legal] = log_probs[legal_features.places]
        return self.action_dist.proba_distribution(action_logits=logits)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution = self.get_distribution(obs, action_masks)
        return self.predict_values(obs), distribution.log_prob(actions), distribution.entropy()
