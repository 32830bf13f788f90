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
from touchline.agents.policy.torch_module import NEVER
from touchline.agents.training.ppo.distributions import Categorical
from touchline.agents.training.ppo.networks.decisions import Featured
from touchline.agents.training.ppo.networks.layers import Scorer, stack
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

    def embed(self, inputs: Featured) -> Tensor:
        embedding: Tensor = self.layers(inputs.views)
        return embedding.relu()

    def forward(self, observation: Tensor) -> Tensor:
        no_moves = np.zeros((len(observation), self.read.game.actions.total), dtype=np.bool_)
        features = self.read(observation.numpy(force=True), no_moves)
        return self.embed(Featured.of(features, observation.device))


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

    def _evaluate(self, observation: Any, masks: Any) -> tuple[LegalFeatures, Tensor, Tensor]:
        """The features, which the CPU computes; their actions' log-probabilities; the values."""
        shape = len(observation), self.read.game.actions.total
        if isinstance(masks, Tensor):
            masks = masks.numpy(force=True)
        legal = np.ones(shape, dtype=np.bool_) if masks is None else np.reshape(masks, shape)
        features = self.read(observation.numpy(force=True), legal)
        embedding = self.features_extractor.embed(inputs := Featured.of(features, self.device))
        values = self.value_net(self.mlp_extractor.value_net(embedding))
        return features, self.action_net(embedding, inputs).log_softmax(dim=1), values

    def _over_all_actions(self, features: LegalFeatures, log_probs: Tensor) -> MaskableDistribution:
        logits = log_probs.new_full((len(log_probs), self.read.game.actions.total), NEVER)
        indices = features.rows, features.actions.ravel()[features.places], features.places
        rows, actions, places = (torch.from_numpy(one).to(self.device) for one in indices)
        logits[rows, actions] = log_probs.flatten()[places]
        return self.action_dist.proba_distribution(action_logits=logits)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: NDArray[Any] | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        features, log_probs, values = self._evaluate(obs, action_masks)
        policy = Categorical(log_probs)
        picks = log_probs.argmax(dim=1, keepdim=True) if deterministic else policy.sample()
        actions = torch.from_numpy(features.actions).to(self.device).gather(1, picks)
        return actions[:, 0], values, log_probs.gather(1, picks)[:, 0]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self._over_all_actions(*self._evaluate(obs, action_masks)[:2])

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        features, log_probs, values = self._evaluate(obs, action_masks)
        distribution = self._over_all_actions(features, log_probs)
        return values, distribution.log_prob(actions), distribution.entropy()
