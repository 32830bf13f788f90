"""The compiled passes as one operation of torch's autograd."""

import contextlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.policy.features import Floats
from touchline.agents.policy.move_scorer.inference import aligned
from touchline.agents.training.ppo.networks.compiled import passes
from touchline.agents.training.ppo.networks.compiled.layout import Layout
from touchline.agents.training.ppo.networks.compiled.passes import TILE, Activations, Batch
from touchline.agents.training.ppo.networks.compiled.products import ROWS, Matrix
from touchline.agents.training.ppo.networks.compiled.sparse import SparseBatch
from touchline.envs.core.thread_pool import Threads

_NO_ROOM = aligned(0)
Scored = tuple[Tensor, Tensor, NDArray[np.int64]]
"""The logits of all moves, the values, and where each decision's logits begin and end."""
Kept = dict[int, Activations]
"""Each thread's activations, by its first decision."""


class CompiledScorer:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._spare = layout, list[Floats]()

    def bound(self, layers: Sequence[tuple[Tensor, Tensor]]) -> Callable[[SparseBatch], Scored]:
        """The network with these weights and biases."""
        weights = [part for layer in layers for part in layer]
        return partial(self._score, self._layout.packed(weights), weights)

    def _score(self, flat: Floats, weights: Sequence[Tensor], inputs: SparseBatch) -> Scored:
        features, numbers, threads = inputs
        firsts = features.first_moves(numbers)
        outputs = np.empty(firsts[-1], np.float32), np.empty(len(numbers), np.float32)
        batch = Batch(features, numbers, firsts, *outputs)
        if not torch.is_grad_enabled():
            self.forward(flat, batch, threads, keep=False)
            return torch.from_numpy(batch.logits), torch.from_numpy(batch.values), firsts
        logits, values = _Passes.apply(self, flat, batch, threads, *weights)  # type: ignore[no-untyped-call]
        return logits, values, firsts

    def _room(self, views: int, moves: int) -> Activations:
        """`_give_back` keeps its memory for the next, as fresh pages cost as much as the sums."""
        (view_step, move_step), numbers = self._layout.steps, _NO_ROOM
        split = (views + ROWS) * view_step
        with contextlib.suppress(IndexError):  # another thread may take the last
            numbers = self._spare.pop()
        if len(numbers) < (size := split + (moves + ROWS) * move_step):
            numbers = aligned(2 * size)
            numbers[:size] = 0  # subnormal garbage in the spare rows would be slow
        return Activations(Matrix(numbers, 0, view_step), Matrix(numbers[split:], 0, move_step))

    def _tile_room(self, batch: Batch) -> Activations:
        return self._room(TILE, TILE * int((batch.firsts[1:] - batch.firsts[:-1]).max()))

    def _give_back(self, *rooms: Activations) -> None:
        self._spare += [room.views.numbers for room in rooms]

    def forward(self, flat: Floats, batch: Batch, threads: Threads, keep: bool) -> Kept:
        """Fills the batch's outputs."""

        def work(start: int, stop: int) -> tuple[int, Activations]:
            own = _part(batch, start, stop)
            moves = int(own.firsts[-1] - own.firsts[0])
            room = self._room(stop - start, moves) if keep else self._tile_room(own)
            passes.forward(self._layout.layers, flat, own, room, keep)
            if not keep:
                self._give_back(room)
            return start, room

        return dict(threads.map(work, len(batch.numbers)))

    def backward(self, flat: Floats, batch: Batch, threads: Threads, kept: Kept) -> list[Tensor]:
        def work(start: int, stop: int) -> Floats:
            own, room, sums = _part(batch, start, stop), kept.pop(start), self._layout.zeros()
            flow = self._tile_room(own)
            passes.backward(self._layout.layers, flat, own, room, flow, sums)
            self._give_back(flow, room)
            return sums

        first, *others = threads.map(work, len(batch.numbers))
        return self._layout.unpacked(sum(others, first))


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
