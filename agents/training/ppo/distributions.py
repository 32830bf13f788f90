"""What a network's logits mean: a choice among the legal moves, or a vector's distribution."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_LOG_SPREADS = -4.0, 0.5
_LOG_NORMALIZER = math.log(2 * math.pi) / 2


class Distribution(ABC):
    """A policy's answer to some decisions. A sample is a row of numbers."""

    @abstractmethod
    def sample(self) -> Tensor: ...

    def draw(self) -> tuple[Tensor, Tensor]:
        """A sample for each decision, and its log-probability, or NaN if any logit is one."""
        samples = self.sample()
        log_probs, entropies = self.measure(samples[None])
        return samples, log_probs[0] + 0 * entropies

    @abstractmethod
    def measure(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probabilities of a stack of samples, as (stack, decisions); and the entropies."""

    @abstractmethod
    def actions(self, samples: NDArray[Any], legal: NDArray[np.int64]) -> NDArray[Any]:
        """What the game is given for these samples."""

    @abstractmethod
    def samples(self, actions: NDArray[Any], legal: NDArray[np.int64]) -> NDArray[Any]:
        """The inverse of `actions`."""


class Choice(Distribution):
    """A sample is a column of `legal`, which lists the action of each of a decision's logits."""

    def actions(self, samples: NDArray[Any], legal: NDArray[np.int64]) -> NDArray[Any]:
        return legal[np.arange(len(legal)), samples[:, 0].astype(np.int64)]

    def samples(self, actions: NDArray[Any], legal: NDArray[np.int64]) -> NDArray[Any]:
        return np.asarray(np.argmax(legal == actions[:, None], axis=1, keepdims=True))


class Categorical(Choice):
    """Each decision has a row of logits."""

    def __init__(self, logits: Tensor) -> None:
        self._log_probs = logits.log_softmax(dim=1)

    def sample(self) -> Tensor:
        sums = self._log_probs.softmax(dim=1).cumsum(dim=1)
        thresholds = (1 - torch.rand_like(sums[:, :1])) * sums[:, -1:]
        return torch.searchsorted(sums, thresholds).clamp(max=sums.shape[1] - 1)  # even for a NaN

    def measure(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        entropy = -(self._log_probs.softmax(dim=1) * self._log_probs).sum(dim=1)
        return self._log_probs.gather(1, samples[..., 0].T).T, entropy


class Gaussian(Distribution):
    """A row of logits has the means, and then what sets the spreads. The game gets it clipped."""

    def __init__(self, logits: Tensor, counted: Tensor | float = 1.0) -> None:
        """`counted` says which components have an effect."""
        (self._mean, raw), self._counted = logits.chunk(2, dim=1), counted
        low, high = _LOG_SPREADS
        self._log_spread = low + (high - low) * (raw + 1).sigmoid()

    def sample(self) -> Tensor:
        return self._mean + self._log_spread.exp() * torch.randn_like(self._mean)

    def measure(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        errors = (samples - self._mean) / self._log_spread.exp()
        logs = self._log_spread + _LOG_NORMALIZER
        log_probs = -((errors.square() / 2 + logs) * self._counted).sum(dim=2)
        return log_probs, ((logs + 0.5) * self._counted).sum(dim=1)

    def actions(self, samples: NDArray[Any], legal: NDArray[np.int64]) -> NDArray[Any]:
        return samples.clip(-1, 1)

    def samples(self, actions: NDArray[Any], legal: NDArray[np.int64]) -> NDArray[Any]:
        return actions
