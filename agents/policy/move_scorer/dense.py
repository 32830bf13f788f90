"""A dense layer in which an input that is zero costs next to nothing.

BLAS orders its sums to suit the processor. Here each output starts from its bias and adds its
inputs in their order, with fused multiply-adds, and vectors only hold different outputs side by
side. So every machine gives the same bits, and no row depends on the rows beside it. All arrays are
flat, and weights are laid out (inputs, outputs).
"""

import math
from typing import NamedTuple

import numpy as np

from touchline.agents.policy.move_scorer import lanes
from touchline.agents.policy.move_scorer.lanes import LANES_1, LANES_8, LANES_16, LANES_32, LANES_64
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled._numba import processor
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch

# A tile is the sums that stay in registers: a run of outputs for each of a few rows, which share
# the loads of the weights. Its shape changes no result, so it may suit the processor.
_TALL = 2 if "+avx512f" in processor()[2].split(",") else 1
_TILE_64, _TILE_32, _TILE_8, _TILE_1 = (
    np.dtype([("runs", run, (rows,))])
    for run, rows in [(LANES_64, 1), (LANES_32, 2), (LANES_8, 4), (LANES_1, 4)]
)
_TALL_64, TALL_32, _TALL_16 = (
    np.dtype([("runs", run, (rows * _TALL,))])
    for run, rows in [(LANES_64, 1), (LANES_32, 2), (LANES_16, 4)]
)
MAX_INPUTS, _ROWS_AT_ONCE = 1 << 18, 128
_NONZERO = np.dtype([("words", "i8", (MAX_INPUTS // 64 + 1,))])
_NO_OWNERS = np.dtype([("owners", "i8", (1,))])


class Shape(NamedTuple):
    rows: int
    inputs: int
    outputs: int
    rectified: bool
    """Whether the inputs pass through a ReLU first, which overwrites them."""


class Product(NamedTuple):
    """`out = maximum(starts[owners] + signal @ weights, floor)`."""

    rows: int
    inputs: int
    outputs: int
    weights: Array
    starts: Array
    owners: Array
    """If it is empty, every row has the first of the `starts`, as with biases."""
    signal: Array
    out: Array
    floor: np.float32


@inline_kernel
def _word_at(words: Array, first: int) -> int:
    """The 64 bits from bit `first` on."""
    index, shift = first >> 6, first & 63
    return int(bits.shift_down(words[index], shift) | words[index + 1] << 1 << 63 - shift)


@inline_kernel
def _multiply_lanes(
    tile: Record, lane: int, of: Product, begun: int, last: int, nonzero: Array
) -> None:
    """For the rows from `begun` to `last`. A tile that reaches past the last takes it again.

    All rows take 64 inputs before any takes the next, so that those weights stay in the L1 cache.
    """
    first, starts, step = 0, of.starts, of.outputs if len(of.owners) else 0
    while first < of.inputs:
        inside = bits.shift_down(-1, max(first + 64 - of.inputs, 0))
        floor = of.floor if first + 64 >= of.inputs else np.float32(-math.inf)
        row = begun
        while row <= last:
            active = 0
            for part in range(len(tile.runs)):
                own = min(row + part, last)
                active |= _word_at(nonzero, (own - begun) * of.inputs + first) & inside
                owner = of.owners[own] if len(of.owners) and not first else own
                lanes.load(tile.runs[part], starts, owner * step + lane)
            while active:
                index, active = first + bits.lowest(active), bits.without_lowest(active)
                for part in range(len(tile.runs)):
                    factor = of.signal[min(row + part, last) * of.inputs + index]
                    lanes.fma_from(tile.runs[part], of.weights, index * of.outputs + lane, factor)
            for part in range(len(tile.runs)):
                place = min(row + part, last) * of.outputs + lane
                lanes.store_above(tile.runs[part], of.out, place, floor)
            row += len(tile.runs)
        first, starts, step = first + 64, of.out, of.outputs


@inline_kernel
def _multiply_single(of: Product) -> None:
    """For one output, the vectors run along the inputs, and adding zeros beats finding them."""
    run, whole = scratch(LANES_16), of.inputs & -16
    for row in range(of.rows):
        total, start = of.starts[of.owners[row] if len(of.owners) else 0], row * of.inputs
        for first in range(0, whole, 16):
            lanes.load(run, of.signal, start + first)
            total += lanes.dot(run, of.weights, first)
        for index in range(whole, of.inputs):
            total += of.signal[start + index] * of.weights[index]
        of.out[row] = of.floor if total < of.floor else total


@inline_kernel
def _run_length(left: int) -> int:
    return 64 if left >= 64 else 32 if left >= 32 else 16 if left >= 16 else 8 if left >= 8 else 1


@inline_kernel
def _multiply_rows(of: Product, begun: int, last: int) -> None:
    """Find the inputs that count, and then take the outputs in the longest runs that fit."""
    nonzero, size, first = scratch(_NONZERO).words, (last + 1 - begun) * of.inputs, 0
    while first < size:
        nonzero[first >> 6] = lanes.nonzero_from(of.signal, begun * of.inputs, size, first)
        first += 64
    nonzero[first >> 6] = lane = 0
    while lane < of.outputs:
        left = of.outputs - lane
        if left >= 64 and last > begun:
            _multiply_lanes(scratch(_TALL_64), lane, of, begun, last, nonzero)
        elif left >= 64:
            _multiply_lanes(scratch(_TILE_64), lane, of, begun, last, nonzero)
        elif left >= 32 and last > begun + 1:
            _multiply_lanes(scratch(TALL_32), lane, of, begun, last, nonzero)
        elif left >= 32:
            _multiply_lanes(scratch(_TILE_32), lane, of, begun, last, nonzero)
        elif left >= 16:
            _multiply_lanes(scratch(_TALL_16), lane, of, begun, last, nonzero)
        elif left >= 8:
            _multiply_lanes(scratch(_TILE_8), lane, of, begun, last, nonzero)
        else:
            _multiply_lanes(scratch(_TILE_1), lane, of, begun, last, nonzero)
        lane += _run_length(left)


@kernel
def multiply(of: Product) -> None:
    if of.outputs == 1:
        _multiply_single(of)
        return
    if of.inputs > MAX_INPUTS:
        raise ValueError("a layer has too many inputs")
    row = 0
    while row < of.rows:
        rows = min(of.rows - row, _ROWS_AT_ONCE if of.inputs <= MAX_INPUTS // _ROWS_AT_ONCE else 1)
        _multiply_rows(of, row, row + rows - 1)
        row += rows


@inline_kernel
def forward(shape: Shape, weights: Array, biases: Array, signal: Array, out: Array) -> None:
    """One plain layer: `out = signal @ weights + biases`."""
    rows, inputs, outputs, rectified = shape
    for index in range(rows * inputs * rectified):
        signal[index] = max(signal[index], np.float32(0))
    owners, floor = scratch(_NO_OWNERS).owners[:0], np.float32(-math.inf)
    multiply(Product(rows, inputs, outputs, weights, biases, owners, signal, out, floor))


@entry
def forward_rows(shape: Shape, weights: Array, biases: Array, signal: Array, out: Array) -> None:
    forward(shape, weights, biases, signal, out)
