"""What PPO asks of a network."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from torch import Tensor, nn

from touchline.agents.policy import Policy
from touchline.agents.policy.features import Floats, LegalFeatures
from touchline.agents.training.rollout import TrainingGames


class Inputs(NamedTuple):
    """What a network reads of one decision in each game."""

    own: LegalFeatures
    others: Floats | None = None
    """The other seats' views, for a central critic alone."""


class Outputs(NamedTuple):
    logits: Tensor
    """Of `own.actions`; with continuous actions, the means and then what sets their spreads."""
    values: Tensor
    """A column for each value head. Advantages come from the last."""
    memory: Tensor


class ActorCritic(nn.Module, ABC):
    memory_size = 0
    keeps_statistics = False
    """Whether a pass in train mode updates it, as it does batch normalization."""

    @abstractmethod
    def read(self, games: TrainingGames) -> Inputs: ...

    @abstractmethod
    def forward(self, inputs: Inputs, memory: Tensor) -> Outputs: ...

    @abstractmethod
    def begin(self, start: Any, sharpness: float, seed: int) -> None:
        """Get ready for a new run. `start` is `None`, or a policy of the kind that it publishes."""

    @abstractmethod
    def published(self, sharpness: float) -> Policy:
        """An agent that plays with a copy of the weights, and the logits times `sharpness`."""
