"""What PPO asks of a network."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from touchline.agents.policy import Policy
from touchline.agents.training.ppo.distributions import Distribution
from touchline.agents.training.self_play import SelfPlay
from touchline.envs.core.game import AnyGame

Inputs = TypeVar("Inputs")


class Numbers(NamedTuple):
    """Some of a round's decisions. They are numbered from 0, in the order of play."""

    host: NDArray[np.int64]
    device: Tensor

    def part(self, start: int, stop: int) -> "Numbers":
        return Numbers(self.host[start:stop], self.device[start:stop])


class Decisions(ABC, Generic[Inputs]):
    """What a network reads of a round's decisions, which stays on the device until the next."""

    @abstractmethod
    def read(self, part: slice, first: int) -> NDArray[np.int64]:
        """Keep the decisions that these games wait for, from number `first` on, and drop any later.

        Returns the action that each logit of each decision stands for.
        """

    @abstractmethod
    def carry(self, numbers: Numbers) -> None:
        """Make these decisions, whose numbers rise, the first of the next round."""

    @abstractmethod
    def take(self, numbers: Numbers) -> Inputs: ...


class Outputs(NamedTuple):
    policy: Distribution
    values: Tensor
    """A column for each value head. Advantages come from the last."""
    memory: Tensor | None = None


class ActorCritic(nn.Module, ABC):
    memory_size = 0
    keeps_statistics = False
    """Whether a pass in train mode updates it, as it does batch normalization."""

    @abstractmethod
    def decisions(self, games: SelfPlay, size: int, device: torch.device) -> Decisions[Any]:
        """Room for so many decisions of these games."""

    @abstractmethod
    def forward(self, inputs: Any, memory: Tensor | None) -> Outputs:
        """`inputs` are what its `decisions` give. `memory` is `None` if `memory_size` is 0."""

    def blank_sample(self, game: AnyGame) -> NDArray[Any]:
        """Zeros of the shape and type of one decision's sample."""
        return np.zeros(len(game.vector) or 1, np.float32 if game.vector else np.int64)

    def frozen(self) -> Callable[[Any, Tensor | None], Outputs]:
        """`forward`, for as long as the weights do not change and need no gradients."""
        return self

    @abstractmethod
    def begin(self, start: Any, sharpness: float, seed: int) -> None:
        """Get ready for a new run. `start` is `None`, or a policy of the kind that it publishes."""

    @abstractmethod
    def published(self, sharpness: float) -> Policy:
        """An agent that plays with a copy of the weights, and the logits times `sharpness`."""
