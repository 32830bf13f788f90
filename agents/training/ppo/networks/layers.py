"""The torch layers of `move_scorer_v0`. On the CPU, an input that is zero costs next to nothing."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from touchline.agents.policy.features import Floats, LegalFeatures
from touchline.agents.policy.move_scorer import dense
from touchline.agents.policy.move_scorer.inference import Layers
from touchline.agents.policy.torch_module import require_float32

NEVER = -1e8
"""The logit of a move that is not legal."""
_LEAST_SPREAD = 0.25
"""Of a feature's range, so that a rare flag is not blown up."""
_MOST_COMPILED = 2**14
"""The weights of a hidden layer from which BLAS is faster, although it skips no zero."""


def _flat(tensor: Tensor) -> Floats:
    return tensor.detach().contiguous().numpy().ravel()


class _SparseLinear(torch.autograd.Function):
    """`linear(relu(signal))` if `rectified`. If not, `signal` is features, and gets no gradient."""

    @staticmethod
    def forward(context: Any, signal: Tensor, weight: Tensor, bias: Tensor, rectified: bool) -> Any:
        shape = dense.Shape(len(signal), weight.shape[1], len(weight), rectified)
        context.kept = shape, weights, inputs = shape, _flat(weight.T), _flat(signal)
        out = torch.empty(shape.rows, shape.outputs)
        dense.forward_rows(shape, weights, _flat(bias), inputs, _flat(out))
        return out

    @staticmethod
    def backward(context: Any, *above: Tensor) -> Any:
        shape, weights, inputs = context.kept
        weight, bias = torch.zeros(shape.inputs, shape.outputs), torch.zeros(shape.outputs)
        below = torch.zeros(shape.rows * shape.rectified, shape.inputs)
        gradients = dense.Gradients(_flat(weight), _flat(bias), _flat(below))
        dense.backward(shape, weights, inputs, _flat(above[0]), gradients)
        return below if shape.rectified else None, weight.T, bias, None


class _AddContext(torch.autograd.Function):
    """`moves += views[rows]`, without the gathered copy."""

    @staticmethod
    def forward(context: Any, moves: Tensor, views: Tensor, rows: Any) -> Any:
        context.kept = views.shape, rows
        context.mark_dirty(moves)
        dense.spread_rows(_flat(moves), _flat(views), rows, views.shape[1])
        return moves

    @staticmethod
    def backward(context: Any, *above: Tensor) -> Any:
        shape, rows = context.kept
        views = torch.zeros(shape)
        dense.sum_rows(_flat(above[0]), _flat(views), rows, shape[1])
        return above[0], views, None


class Hidden(nn.Linear):
    """A layer whose inputs pass through a ReLU first."""

    def forward(self, signal: Tensor) -> Tensor:
        if signal.is_cpu and self.out_features > 1 and self.weight.numel() < _MOST_COMPILED:
            return _SparseLinear.apply(signal, self.weight, self.bias, True)  # type: ignore[no-any-return,no-untyped-call]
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
        own = {"weight": weight / self.scale, "bias": bias + weight @ self.centre}
        self.load_state_dict(own, strict=False)

    def forward(self, features: Floats) -> Tensor:  # type: ignore[override]
        signal = torch.from_numpy(features).to(self.weight.device)
        if signal.is_cpu:
            return _SparseLinear.apply(signal, *self.plain(), False)  # type: ignore[no-any-return,no-untyped-call]
        return nn.functional.linear(signal, *self.plain())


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

    def forward(self, embedding: Tensor, legal_features: LegalFeatures) -> Tensor:
        """Logits in the shape of `legal_features.actions`."""
        (first, *rest), rows = self.layers, legal_features.rows
        signal, context = first(legal_features.moves), self.context(embedding)
        if signal.is_cpu:
            signal = _AddContext.apply(signal, context, rows)  # type: ignore[no-untyped-call]
        else:
            signal = signal + context[torch.from_numpy(rows).to(signal.device)]
        for layer in rest:
            signal = layer(signal)
        places = torch.from_numpy(legal_features.places).to(signal.device)
        padded = signal.new_full((legal_features.actions.size,), NEVER)
        logits: Tensor = padded.index_copy_(0, places, signal[:, 0])
        return logits.view(legal_features.actions.shape)


def exported(layers: Sequence[Any], last_times: float = 1.0) -> Layers:
    """As a `Policy` holds them, with the last layer's outputs multiplied."""
    *first, last = (layer.plain() for layer in layers)
    scaled = [*first, (last[0] * last_times, last[1] * last_times)]
    return tuple(
        (np.array(w.numpy(force=True).T, order="C"), b.numpy(force=True).copy()) for w, b in scaled
    )


def restore(layers: Sequence[Any], stored: Layers, last_times: float = 1.0) -> None:
    """The inverse of `exported`."""
    for layer, (weights, biases) in zip(layers, stored, strict=True):
        factor = last_times if layer is layers[-1] else 1.0
        layer.set_plain(torch.tensor(weights.T) / factor, torch.tensor(biases) / factor)
