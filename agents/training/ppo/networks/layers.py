"""The torch layers of `move_scorer_v0`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from touchline.agents.policy.features import Floats
from touchline.agents.policy.move_scorer.inference import Layers
from touchline.agents.policy.torch_module import NEVER, require_float32
from touchline.agents.training.ppo.networks.decisions import Featured

_LEAST_SPREAD = 0.25
"""Of a feature's range, so that a rare flag is not blown up."""


class Hidden(nn.Linear):
    """A layer whose inputs pass through a ReLU first."""

    def forward(self, signal: Tensor) -> Tensor:
        return nn.functional.linear(signal.relu(), self.weight, self.bias)

    def plain(self) -> tuple[Tensor, Tensor]:
        return self.weight, self.bias

    def set_plain(self, weight: Tensor, bias: Tensor) -> None:
        self.load_state_dict({"weight": weight, "bias": bias})


class Intake(nn.Linear):
    """A first layer. It standardizes its inputs by scaling its weights, so zeros stay zeros."""

    centre: Tensor
    scale: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        require_float32()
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
        """The weights and biases for inputs as they come."""
        weight = self.weight * self.scale
        return weight, self.bias - weight @ self.centre

    def set_plain(self, weight: Tensor, bias: Tensor) -> None:
        weight, bias = weight.to(self.scale), bias.to(self.scale)
        own = {"weight": weight / self.scale, "bias": bias + weight @ self.centre}
        self.load_state_dict(own, strict=False)

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.linear(features, *self.plain())


def stack(widths: Sequence[int], first: type[nn.Linear] = Intake) -> nn.Sequential:
    """Layers from `widths[0]` inputs on. The last one's outputs are not yet rectified."""
    ends, *rest = pairwise(widths)
    return nn.Sequential(first(*ends), *(Hidden(*ends) for ends in rest))


def calibrate(layers: nn.Sequential, samples: Floats) -> None:
    cast(Intake, layers[0]).calibrate(samples)


class Scorer(nn.Module):
    """One small network gives the logit of each legal move, in the context of its view."""

    def __init__(self, context: int, features: int, layers: Sequence[int]) -> None:
        super().__init__()
        self.context, self.layers = Hidden(context, layers[0]), stack([features, *layers, 1])

    def forward(self, embedding: Tensor, inputs: Featured) -> Tensor:
        """A row of logits for each view, padded with `NEVER`."""
        first, *rest = self.layers
        signal = first(inputs.moves) + self.context(embedding).index_select(0, inputs.rows)
        for layer in rest:
            signal = layer(signal)
        padded = signal.new_full((len(embedding) * inputs.most_moves,), NEVER)
        logits: Tensor = padded.index_copy_(0, inputs.places, signal[:, 0])
        return logits.view(len(embedding), inputs.most_moves)


def exported(layers: Sequence[Any], last_times: float = 1.0) -> Layers:
    """As a `Policy` holds them, with the last layer's outputs multiplied."""
    *first, last = (layer.plain() for layer in layers)
    scaled = [*first, (last[0] * last_times, last[1] * last_times)]
    return tuple(
        (np.array(w.numpy(force=True).T, order="C"), b.numpy(force=True).copy()) for w, b in scaled
    )


def restore(layers: Sequence[Any], stored: Layers, last_times: float = 1.0) -> None:
    """The inverse of `exported`. In a larger layer, the stored units and inputs are the last.

    They take nothing from the new ones at first, so the network computes what it did.
    """
    for layer, (weights, biases) in zip(layers, stored, strict=True):
        factor = last_times if layer is layers[-1] else 1.0
        weight, bias = (part.detach().cpu().clone() for part in layer.plain())
        inputs, units = weights.shape
        weight[-units:] = 0
        weight[-units:, -inputs:] = torch.tensor(weights.T) / factor
        bias[-units:] = torch.tensor(biases) / factor
        layer.set_plain(weight, bias)
