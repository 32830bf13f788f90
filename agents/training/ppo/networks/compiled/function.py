"""The compiled passes as one operation of torch's autograd."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.policy.features import Floats
from touchline.agents.policy.move_scorer.inference import aligned
from touchline.agents.training.ppo.networks.compiled import passes
from touchline.agents.training.ppo.networks.compiled.passes import TILE, Activations, Batch, Kind
from touchline.agents.training.ppo.networks.compiled.products import ROWS, WIDTH, Matrix
from touchline.agents.training.ppo.networks.compiled.sparse import SparseBatch
from touchline.envs.core.thread_pool import Threads

Scored = tuple[Tensor, Tensor, NDArray[np.int64]]
"""The logits of all moves, the values, and where each decision's logits begin and end."""


def _padded(width: int) -> int:
    return width + -width % WIDTH


def _step(width: int) -> int:
    """Rows that lie a large power of two apart would push each other out of the cache."""
    return width + WIDTH * (width % 128 == 0)


class CompiledScorer:
    """It takes the weights of the layers over the view, the value, the context and the moves.

    Each sequence of widths begins with its number of inputs.
    """

    def __init__(self, view: Sequence[int], value: Sequence[int], moves: Sequence[int]) -> None:
        chains = view, value, (view[-1], moves[1]), moves
        self._shapes = [shape for widths in chains for shape in pairwise(widths)]
        self._layers = layers = np.zeros(len(self._shapes), passes.LAYER).view(np.recarray)
        first_value, first_move = len(view) - 1, len(layers) - len(moves) + 1
        layers.kind, layers.rectified, layers.each_move[first_move:] = Kind.DENSE, True, True
        layers.kind[[0, first_move]], layers.kind[[first_move - 2, -1]] = Kind.SPARSE, Kind.SINGLE
        layers.rectified[first_move - 1] = False
        layers.inputs, layers.outputs = _padded(np.transpose(self._shapes))  # type: ignore[arg-type,misc]

        widths, self._size = [0, 0], 0
        for layer in layers:
            single, side = layer.kind == Kind.SINGLE, int(layer.each_move)
            layer.target, widths[side] = widths[side], widths[side] + layer.outputs * (not single)
            layer.step, layer.transposed_step = (
                1 if single else _step(layer.outputs),
                _step(layer.inputs),
            )
            layer.weights, layer.biases = self._size, self._size + layer.inputs * layer.step
            layer.transposed = layer.biases + layer.outputs
            has_transpose = layer.kind == Kind.DENSE
            self._size = layer.transposed + has_transpose * layer.outputs * layer.transposed_step
        layers.source[1:] = layers.target[:-1]
        layers.source[first_move - 1] = layers.source[first_value]
        self._layers, self._first_move = np.asarray(layers).view(passes.LAYER), first_move
        self._steps, self._spare = [int(_step(width)) for width in widths], list[Floats]()

    def _parts(self, flat: Floats) -> Iterator[Floats]:
        """Each layer's weights, as (outputs, inputs), and then its biases."""
        for layer, (inputs, outputs) in zip(self._layers.tolist(), self._shapes, strict=True):
            *_, weights, _, biases, step, _, _, _ = layer
            yield flat[weights:biases].reshape(-1, step)[:inputs, :outputs].T
            yield flat[biases:][:outputs]

    def _packed(self, weights: Sequence[Tensor]) -> Floats:
        flat, arrays = aligned(self._size), [one.detach().numpy() for one in weights]
        flat.fill(0)
        for part, array in zip(self._parts(flat), arrays, strict=True):
            part[:] = array
        for layer, array in zip(self._layers, arrays[::2], strict=True):
            if layer["kind"] == Kind.DENSE:
                step, (outputs, inputs) = layer["transposed_step"], array.shape
                flat[layer["transposed"] :][: outputs * step].reshape(-1, step)[:, :inputs] = array
        context, moves = self._layers[self._first_move - 1 : self._first_move + 1]
        flat[context["biases"] : context["transposed"]] += flat[
            moves["biases"] : moves["transposed"]
        ]
        return flat

    def _room(self, views: int, moves: int) -> tuple[Floats, Activations]:
        """Its memory goes back to `_spare` after use, as fresh pages cost as much as the sums."""
        split, move_step = (views + ROWS) * self._steps[0], self._steps[1]
        size, numbers = split + (moves + ROWS) * move_step, aligned(0)
        try:
            numbers = self._spare.pop()
        except IndexError:
            pass
        if len(numbers) < size:
            numbers = aligned(2 * size)
            numbers[:size] = 0
        matrices = Matrix(numbers, 0, self._steps[0]), Matrix(numbers[split:], 0, move_step)
        return numbers, Activations(*matrices)

    def _tile_room(self, batch: Batch) -> tuple[Floats, Activations]:
        return self._room(TILE, TILE * int(np.diff(batch.firsts).max()))

    def forward(self, flat: Floats, batch: Batch, threads: Threads, keep: bool) -> dict[int, Any]:
        """Fills the batch's outputs. Returns each thread's activations, by its first decision."""

        def work(start: int, stop: int) -> tuple[int, Any]:
            own = _part(batch, start, stop)
            moves = int(own.firsts[-1] - own.firsts[0])
            numbers, room = self._room(stop - start, moves) if keep else self._tile_room(own)
            passes.forward(self._layers, flat, own, room, keep)
            if not keep:
                self._spare.append(numbers)
            return start, (numbers, room)

        return dict(threads.map(work, len(batch.numbers)))

    def backward(
        self, flat: Floats, batch: Batch, threads: Threads, kept: dict[int, Any]
    ) -> list[Tensor]:
        def work(start: int, stop: int) -> Floats:
            own, sums, (numbers, room) = (
                _part(batch, start, stop),
                aligned(len(flat)),
                kept.pop(start),
            )
            spare, flow = self._tile_room(own)
            sums.fill(0)
            passes.backward(self._layers, flat, own, room, flow, sums)
            self._spare += spare, numbers
            return sums

        first, *others = threads.map(work, len(batch.numbers))
        return [torch.from_numpy(part.copy()) for part in self._parts(sum(others, first))]

    def bound(self, layers: Sequence[tuple[Tensor, Tensor]]) -> Callable[[SparseBatch], Scored]:
        """The network with these weights and biases."""
        weights = [part for layer in layers for part in layer]
        return partial(self._score, self._packed(weights), weights)

    def _score(self, flat: Floats, weights: Sequence[Tensor], inputs: SparseBatch) -> Scored:
        features, numbers, threads = inputs
        firsts = np.zeros(len(numbers) + 1, np.int64)
        firsts[1:] = (features.first_rows[numbers + 1] - features.first_rows[numbers] - 1).cumsum()
        outputs = np.empty(firsts[-1], np.float32), np.empty(len(numbers), np.float32)
        batch = Batch(features, numbers, firsts, *outputs)
        if not torch.is_grad_enabled():
            self.forward(flat, batch, threads, keep=False)
            return torch.from_numpy(batch.logits), torch.from_numpy(batch.values), firsts
        return *_Passes.apply(self, flat, batch, threads, *weights), firsts  # type: ignore[no-untyped-call]


def _part(batch: Batch, start: int, stop: int) -> Batch:
    numbers, firsts = batch.numbers[start:stop], batch.firsts[start : stop + 1]
    return batch._replace(numbers=numbers, firsts=firsts, values=batch.values[start:stop])


class _Passes(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, *given: Any) -> Any:
        scorer, flat, batch, threads, *_ = given
        context.kept = scorer, flat, batch, threads, scorer.forward(flat, batch, threads, keep=True)
        return torch.from_numpy(batch.logits), torch.from_numpy(batch.values)

    @staticmethod
    def backward(context: Any, *above: Tensor) -> Any:
        scorer, flat, batch, threads, kept = context.kept
        logits, values = (one.contiguous().numpy() for one in above)
        batch = batch._replace(logits=logits, values=values)
        return None, None, None, None, *scorer.backward(flat, batch, threads, kept)
