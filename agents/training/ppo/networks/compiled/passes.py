"""The forward and the backward pass, a tile of decisions at a time so that it stays in the cache.

A layer's outputs are some columns of a matrix of activations. There are two, with a row for each
view and for each move.
"""

import math
from typing import NamedTuple

import numpy as np

from touchline.agents.policy.move_scorer import lanes
from touchline.agents.policy.move_scorer.lanes import LANES_16, LANES_32, LANES_64
from touchline.agents.training.ppo.networks.compiled import products
from touchline.agents.training.ppo.networks.compiled.products import ROWS, Matrix, at
from touchline.agents.training.ppo.networks.compiled.sparse import Sparse
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Code, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, prefetch_bytes, scratch

TILE = 32
_NO_FLOOR = np.float32(-math.inf)
_NEGLIGIBLE = 1e-20
"""Smaller gradients would turn into subnormal numbers, which some processors are slow at."""


class Kind(Code):
    SPARSE = 0
    """It reads features. Over the moves, it starts from their view's `source`, not its biases."""
    DENSE = 1
    SINGLE = 2
    """It gives the value, or each move's logit."""


LAYER = np.dtype(
    [
        *((name, "i8") for name in ("kind", "inputs", "outputs")),
        *((name, "i8") for name in ("source", "target")),  # their first columns of activations
        *((name, "i8") for name in ("weights", "transposed", "biases")),  # places among the weights
        *((name, "i8") for name in ("step", "transposed_step")),
        ("rectified", "?"),
        ("each_move", "?"),
    ],
    align=True,
)


class Activations(NamedTuple):
    views: Matrix
    moves: Matrix


class Batch(NamedTuple):
    """Some decisions, with the network's outputs or else the gradients of those."""

    features: Sparse
    numbers: Array
    firsts: Array
    """The first move of each decision among the `logits`, and then their end."""
    logits: Array
    values: Array


@inline_kernel
def _columns(activations: Activations, each_move: bool, first: int) -> Matrix:
    matrix = activations.moves if each_move else activations.views
    return Matrix(matrix.numbers, matrix.first + first, matrix.step)


@inline_kernel
def _tile(batch: Batch, start: int) -> Batch:
    stop = start + TILE
    numbers, firsts = batch.numbers[start:stop], batch.firsts[start : stop + 1]
    logits = batch.logits[firsts[0] : firsts[len(numbers)]]
    return Batch(batch.features, numbers, firsts, logits, batch.values[start:stop])


@inline_kernel
def _from_row(activations: Activations, view: int, move: int) -> Activations:
    views, moves = activations
    return Activations(
        Matrix(views.numbers, at(views, view), views.step),
        Matrix(moves.numbers, at(moves, move), moves.step),
    )


@inline_kernel
def _rows_of(tile: Batch, index: int, each_move: bool) -> tuple[int, int, int]:
    """A decision's first row of features, its first row of activations, and how many it has."""
    row, first = tile.features.first_rows[tile.numbers[index]], tile.firsts[index]
    if each_move:
        return row + 1, first - tile.firsts[0], tile.firsts[index + 1] - first
    return row, index, 1


@inline_kernel
def _run_length(left: int) -> int:
    return 64 if left >= 64 else 32 if left >= 32 else 16


@inline_kernel
def _gather(
    run: Record,
    lane: int,
    tile: Batch,
    each_move: bool,
    weights: Matrix,
    start: Matrix,
    out: Matrix,
) -> None:
    _, first_entries, columns, values = tile.features
    for index in range(len(tile.numbers)):
        row, place, count = _rows_of(tile, index, each_move)
        for offset in range(count):
            lanes.load(run, start.numbers, at(start, index) + lane)
            for item in range(first_entries[row + offset], first_entries[row + offset + 1]):
                weight = at(weights, columns[item]) + lane
                lanes.fused_add_from(run, weights.numbers, weight, values[item])
            lanes.store_above(run, out.numbers, at(out, place + offset) + lane, np.float32(0))


@inline_kernel
def _scatter(
    run: Record, lane: int, tile: Batch, each_move: bool, above: Matrix, weights: Matrix
) -> None:
    _, first_entries, columns, values = tile.features
    for index in range(len(tile.numbers)):
        row, place, count = _rows_of(tile, index, each_move)
        for offset in range(count):
            lanes.load(run, above.numbers, at(above, place + offset) + lane)
            for item in range(first_entries[row + offset], first_entries[row + offset + 1]):
                weight = at(weights, columns[item]) + lane
                lanes.fused_add_into(run, weights.numbers, weight, values[item])


@kernel
def _forward(layer: Record, weights: Array, tile: Batch, own: Activations) -> None:
    each_move, results = layer.each_move, tile.logits if layer.each_move else tile.values
    signal, out = _columns(own, each_move, layer.source), _columns(own, each_move, layer.target)
    matrix, start = Matrix(weights, layer.weights, layer.step), Matrix(weights, layer.biases, 0)
    if layer.kind == Kind.DENSE:
        floor = np.float32(0) if layer.rectified else _NO_FLOOR
        shape = len(results), layer.inputs, layer.outputs
        products.multiply(out, start, signal, 1, matrix, shape, floor)
    elif layer.kind == Kind.SINGLE:
        for row in range(len(results)):
            results[row] = weights[layer.biases] + products.dot(signal, row, matrix, layer.inputs)
    else:
        start, lane = _columns(own, False, layer.source) if each_move else start, 0
        while lane < layer.outputs:
            length = _run_length(layer.outputs - lane)
            if length == 64:
                _gather(scratch(LANES_64), lane, tile, each_move, matrix, start, out)
            elif length == 32:
                _gather(scratch(LANES_32), lane, tile, each_move, matrix, start, out)
            else:
                _gather(scratch(LANES_16), lane, tile, each_move, matrix, start, out)
            lane += length


@kernel
def _backward_sparse(
    layer: Record, tile: Batch, above: Matrix, context: Matrix, matrix: Matrix
) -> None:
    each_move, lane = layer.each_move, 0
    while lane < layer.outputs:
        length = _run_length(layer.outputs - lane)
        if length == 64:
            _scatter(scratch(LANES_64), lane, tile, each_move, above, matrix)
        elif length == 32:
            _scatter(scratch(LANES_32), lane, tile, each_move, above, matrix)
        else:
            _scatter(scratch(LANES_16), lane, tile, each_move, above, matrix)
        lane += length
    for index in range(len(tile.numbers) * each_move):
        _, place, count = _rows_of(tile, index, each_move)
        for row in range(place, place + count):
            products.add_row(context, index, above, row, 1.0, layer.outputs)


@kernel
def _backward(
    layer: Record, weights: Array, tile: Batch, own: Activations, flow: Activations, sums: Array
) -> None:
    """`flow` has the gradients of the activations, and `sums` those of the weights."""
    each_move, results = layer.each_move, tile.logits if layer.each_move else tile.values
    signal, out = _columns(own, each_move, layer.source), _columns(own, each_move, layer.target)
    below, above = _columns(flow, each_move, layer.source), _columns(flow, each_move, layer.target)
    matrix, rows = Matrix(sums, layer.weights, layer.step), len(results)
    if layer.kind == Kind.SINGLE:
        for row in range(rows):
            gradient = np.float32(0) if abs(results[row]) < _NEGLIGIBLE else results[row]
            sums[layer.biases] += gradient
            products.add_row(matrix, 0, signal, row, gradient, layer.inputs)
            products.add_row(
                below, row, Matrix(weights, layer.weights, 0), 0, gradient, layer.inputs
            )
        return
    biases = Matrix(sums, layer.biases, 0)
    products.through_relu(above, out, biases, rows, layer.outputs, layer.rectified)
    if layer.kind == Kind.SPARSE:
        _backward_sparse(layer, tile, above, _columns(flow, False, layer.source), matrix)
        return
    turned, shape = Matrix(signal.numbers, signal.first, 1), (layer.inputs, rows, layer.outputs)
    products.multiply(matrix, matrix, turned, signal.step, above, shape, _NO_FLOOR)
    turned = Matrix(weights, layer.transposed, layer.transposed_step)
    products.multiply(
        below, below, above, 1, turned, (rows, layer.outputs, layer.inputs), _NO_FLOOR
    )


@inline_kernel
def _prefetch(tile: Batch) -> None:
    """A minibatch's decisions lie far apart."""
    first_rows, first_entries, columns, values = tile.features
    for number in tile.numbers:
        first, last = first_entries[first_rows[number]], first_entries[first_rows[number + 1]]
        for item in range(first, last, 32):
            prefetch_bytes(columns[item:], 1)
            prefetch_bytes(values[item:], 65)


@entry
def forward(layers: Array, weights: Array, batch: Batch, room: Activations, keep: bool) -> None:
    """Fill the batch's outputs. Unless it is to `keep` them, all tiles use the same activations."""
    for start in range(0, len(batch.numbers), TILE):
        tile = _tile(batch, start)
        own = _from_row(room, start * keep, (tile.firsts[0] - batch.firsts[0]) * keep)
        _prefetch(tile)
        for index in range(len(layers)):
            _forward(layers[index], weights, tile, own)


@entry
def backward(
    layers: Array, weights: Array, batch: Batch, kept: Activations, flow: Activations, sums: Array
) -> None:
    """Add to `sums` the weights' gradients. `flow` is room for one tile."""
    for start in range(0, len(batch.numbers), TILE):
        tile = _tile(batch, start)
        own = _from_row(kept, start, tile.firsts[0] - batch.firsts[0])
        _prefetch(tile)
        clear(flow.views.numbers[: at(flow.views, TILE + ROWS)])
        clear(flow.moves.numbers[: at(flow.moves, len(tile.logits) + ROWS)])
        for index in range(len(layers) - 1, -1, -1):
            _backward(layers[index], weights, tile, own, flow, sums)
