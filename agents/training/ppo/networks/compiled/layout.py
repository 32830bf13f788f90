"""Where the compiled passes find each weight and each activation."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.policy.features import Floats
from touchline.agents.policy.move_scorer.inference import aligned
from touchline.agents.training.ppo.networks.compiled.passes import LAYER, Kind
from touchline.agents.training.ppo.networks.compiled.products import WIDTH


def _padded(width: int) -> int:
    return width + -width % WIDTH


def _step(width: int) -> int:
    """Rows that lie a large power of two apart would push each other out of the cache."""
    return int(width + WIDTH * (width % 128 == 0))


class Layout:
    """Of the layers over the view, the value, the context and the moves, in that order.

    Each sequence of widths begins with its number of inputs.
    """

    def __init__(self, view: Sequence[int], value: Sequence[int], moves: Sequence[int]) -> None:
        chains = view, value, (view[-1], moves[1]), moves
        self._shapes = [shape for widths in chains for shape in pairwise(widths)]
        self.layers = np.zeros(len(self._shapes), LAYER)
        layers = self.layers.view(np.recarray)
        first_value, first_move = len(view) - 1, len(layers) - len(moves) + 1
        layers["kind"], layers["rectified"], layers.each_move[first_move:] = Kind.DENSE, True, True
        layers.kind[[0, first_move]], layers.kind[[first_move - 2, -1]] = Kind.SPARSE, Kind.SINGLE
        layers.rectified[first_move - 1] = False

        widths, self._size = [0, 0], 0
        for layer, shape in zip(layers, self._shapes, strict=True):
            layer.inputs, layer.outputs = map(_padded, shape)
            is_single, side = layer.kind == Kind.SINGLE, int(layer.each_move)
            layer.target = widths[side]
            widths[side] += 0 if is_single else layer.outputs
            layer.step = 1 if is_single else _step(layer.outputs)
            layer.weights, layer.biases = self._size, self._size + layer.inputs * layer.step
            layer.transposed = self._size = layer.biases + layer.outputs
            layer.transposed_step = _step(layer.inputs)
            self._size += (layer.kind == Kind.DENSE) * layer.outputs * layer.transposed_step
        layers.source[1:] = layers.target[:-1]
        layers.source[first_move - 1] = layers.source[first_value]
        self.steps = [_step(width) for width in widths]
        """Between two rows of activations, of the views and of the moves."""
        self._context, self._moves = (
            slice(layer.biases, layer.transposed) for layer in layers[first_move - 1 :][:2]
        )
        self._plain = self.layers[["weights", "biases", "step"]].tolist()
        self._turned = self.layers[["kind", "transposed", "transposed_step"]].tolist()

    def _parts(self, flat: Floats) -> Iterator[Floats]:
        """Each layer's weights, as (outputs, inputs), and then its biases."""
        for (weights, biases, step), (ins, outs) in zip(self._plain, self._shapes, strict=True):
            yield flat[weights:biases].reshape(-1, step)[:ins, :outs].T
            yield flat[biases:][:outs]

    def zeros(self) -> NDArray[Any]:
        (flat := aligned(self._size)).fill(0)
        return flat

    def packed(self, weights: Sequence[Tensor]) -> Floats:
        flat, arrays = self.zeros(), [one.detach().numpy() for one in weights]
        for part, array in zip(self._parts(flat), arrays, strict=True):
            part[:] = array
        for (kind, first, step), array in zip(self._turned, arrays[::2], strict=True):
            if kind == Kind.DENSE:
                flat[first:][: len(array) * step].reshape(-1, step)[:, : array.shape[1]] = array
        flat[self._context] += flat[self._moves]  # once for each view, and not for each move
        return flat

    def unpacked(self, flat: Floats) -> list[Tensor]:
        return [torch.from_numpy(part.copy()) for part in self._parts(flat)]
