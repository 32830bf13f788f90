"""A choice among moves whose logits lie end to end. Padding would cost more than the network."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.training.ppo.distributions import Choice
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array

_LEAST_LOG = -80.0
"""Its exponential is still a normal `float32`."""


@entry
def _shift(logits: Array, firsts: Array, shifted: Array) -> None:
    """So that each decision's highest is 0."""
    for row in range(len(firsts) - 1):
        highest = logits[firsts[row]]
        for move in range(firsts[row], firsts[row + 1]):
            highest = max(highest, logits[move])
        for move in range(firsts[row], firsts[row + 1]):
            shifted[move] = logits[move] - highest


@entry
def _sum_up(shifted: Array, weights: Array, firsts: Array, totals: Array, means: Array) -> None:
    for row in range(len(totals)):
        total = weighted = np.float32(0)
        for move in range(firsts[row], firsts[row + 1]):
            total += weights[move]
            weighted += weights[move] * shifted[move]
        totals[row], means[row] = total, weighted / total


@entry
def _draw(weights: Array, firsts: Array, thresholds: Array, samples: Array) -> None:
    for row in range(len(samples)):
        total, passed = np.float32(0), 0
        for move in range(firsts[row], firsts[row + 1] - 1):
            total += weights[move]
            passed += total < thresholds[row]
        samples[row] = passed


@entry
def _spread(
    shifted: Array, weights: Array, firsts: Array, levels: Array, slopes: Array, out: Array
) -> None:
    for row in range(len(levels)):
        for move in range(firsts[row], firsts[row + 1]):
            out[move] = weights[move] * (levels[row] - slopes[row] * shifted[move])


class _Summary(torch.autograd.Function):
    """Each decision's log-probabilities of its `places`, and its entropy."""

    @staticmethod
    def forward(context: Any, logits: Tensor, choice: "RaggedCategorical", places: Any) -> Any:
        context.kept, logs = (choice, places), np.log(choice.totals)
        return torch.from_numpy(choice.shifted[places] - logs), torch.from_numpy(
            logs - choice.means
        )

    @staticmethod
    def backward(context: Any, *above: Tensor) -> Any:
        (choice, places), (chosen, entropy) = context.kept, (one.numpy() for one in above)
        levels = (entropy * choice.means - chosen.sum(axis=0)) / choice.totals
        out = np.empty_like(choice.shifted)
        _spread(choice.shifted, choice.weights, choice.firsts, levels, entropy / choice.totals, out)
        for own, gradients in zip(places, chosen, strict=True):
            out[own] += gradients
        return torch.from_numpy(out), None, None


class RaggedCategorical(Choice):
    """Decision `i` has the logits from `firsts[i]` up to `firsts[i + 1]`."""

    def __init__(self, logits: Tensor, firsts: NDArray[np.int64]) -> None:
        self._logits, self.firsts = logits, firsts
        self.shifted = np.empty(len(logits), np.float32)
        self.totals, self.means = np.empty((2, len(firsts) - 1), np.float32)
        _shift(logits.detach().numpy(), firsts, self.shifted)
        self.weights = np.exp(np.maximum(self.shifted, _LEAST_LOG))
        _sum_up(self.shifted, self.weights, firsts, self.totals, self.means)

    def sample(self) -> Tensor:
        return self.draw()[0]

    def draw(self) -> tuple[Tensor, Tensor]:
        samples = np.empty(len(self.totals), np.int64)
        thresholds = (1 - torch.rand(len(samples)).numpy()) * self.totals
        _draw(self.weights, self.firsts, thresholds, samples)
        log_probs = self.shifted[self.firsts[:-1] + samples] - np.log(self.totals)
        return torch.from_numpy(samples[:, None]), torch.from_numpy(log_probs)

    def measure(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        places = self.firsts[:-1] + samples[..., 0].numpy()
        return _Summary.apply(self._logits, self, places)  # type: ignore[no-any-return,no-untyped-call]
