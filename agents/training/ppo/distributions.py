"""What a network's logits mean: a choice among the legal moves, or a vector's distribution."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_LOG_SPREADS = -4.0, 0.5
_LOG_NORMALIZER = math.log(2 * math.pi) / 2


class Categorical:
    """A sample is a column of `legal`, which lists each row's legal actions."""

    def __init__(self, logits: Tensor, legal: NDArray[np.int64]) -> None:
        self._log_probs, self._legal = logits.log_softmax(dim=1), legal

    def sample(self) -> Tensor:
        sums = self._log_probs.softmax(dim=1).cumsum(dim=1)
        return torch.searchsorted(sums, (1 - torch.rand_like(sums[:, :1])) * sums[:, -1:])

    def log_prob(self, samples: Tensor) -> Tensor:
        return self._log_probs.gather(1, samples)[:, 0]

    def entropy(self) -> Tensor:
        return -(self._log_probs.softmax(dim=1) * self._log_probs).sum(dim=1)

    def actions(self, samples: Tensor) -> NDArray[Any]:
        return np.take_along_axis(self._legal, samples.numpy(force=True), axis=1)[:, 0]

    def samples(self, actions: NDArray[Any]) -> Tensor:
        columns = (self._legal == actions[:, None]).argmax(axis=1, keepdims=True)
        return torch.from_numpy(columns).to(self._log_probs.device)


class Gaussian:
    """A sample is a vector, which the game gets clipped."""

    def __init__(self, logits: Tensor, legal: NDArray[np.int64]) -> None:
        self._mean, raw = logits.chunk(2, dim=1)
        low, high = _LOG_SPREADS
        self._log_spread = low + (high - low) * (raw + 1).sigmoid()

    def sample(self) -> Tensor:
        return self._mean + self._log_spread.exp() * torch.randn_like(self._mean)

    def log_prob(self, samples: Tensor) -> Tensor:
        errors = (samples - self._mean) / self._log_spread.exp()
        return -(errors.square() / 2 + self._log_spread + _LOG_NORMALIZER).sum(dim=1)

    def entropy(self) -> Tensor:
        return (self._log_spread + _LOG_NORMALIZER + 0.5).sum(dim=1)

    def actions(self, samples: Tensor) -> NDArray[Any]:
        return samples.clamp(-1, 1).numpy(force=True)

    def samples(self, actions: NDArray[Any]) -> Tensor:
        return torch.from_numpy(actions).to(self._mean)
