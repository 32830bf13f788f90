"""A dense layer in which an input that is zero costs next to nothing.

BLAS orders its sums to suit the processor. Here each output starts from its bias and adds its
inputs in their order, and vector instructions only work on different outputs side by side. So
every machine gives the same bits. All arrays are flat, and weights are laid out (inputs, outputs).
"""

import math
from typing import NamedTuple

import numpy as np

from touchline.agents.policy.move_scorer import lanes
from touchline.agents.policy.move_scorer.lanes import LANES_1, LANES_8, LANES_32, LANES_64
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch


class Shape(NamedTuple):
    rows: int
    inputs: int
    outputs: int
    rectified: bool
    """Whether the inputs pass through a ReLU first."""


@inline_kernel
def active_inputs(signal: Array, shape: Shape, row: int, first: int) -> int:
    """A bit for each input that counts, of the 64 from `first` on."""
    start, count = row * shape.inputs + first, min(shape.inputs - first, 64)
    floor, word = np.float32(-math.inf if shape.rectified else 0.0), 0
    if count < 8:
        for index in range(count):
            word |= ((signal[start + index] > 0) | (signal[start + index] < floor)) << index
        return word
    index = 0
    while index < count - 8:
        word |= lanes.outside_8(signal, start + index, floor) << index
        index += 8
    return int(word | lanes.outside_8(signal, start + count - 8, floor) << count - 8)


@inline_kernel
def _forward_lanes(
    sums: Record, lane: int, shape: Shape, weights: Array, biases: Array, signal: Array, out: Array
) -> None:
    for row in range(shape.rows):
        lanes.load(sums, biases, lane)
        first = 0
        while first < shape.inputs:
            active = active_inputs(signal, shape, row, first)
            while active:
                index, active = first + bits.lowest(active), bits.without_lowest(active)
                factor = signal[row * shape.inputs + index]
                lanes.add_from(sums, weights, index * shape.outputs + lane, factor)
            first += 64
        lanes.store(sums, out, row * shape.outputs + lane)


@inline_kernel
def _forward_single(shape: Shape, weights: Array, biases: Array, signal: Array, out: Array) -> None:
    """For one output, adding the zeros is faster than finding them, and changes no sum."""
    floor = np.float32(0.0 if shape.rectified else -math.inf)
    for row in range(shape.rows):
        total, inputs = biases[0], signal[row * shape.inputs :]
        for index in range(shape.inputs):
            total += max(inputs[index], floor) * weights[index]
        out[row] = total


@kernel
def forward(shape: Shape, weights: Array, biases: Array, signal: Array, out: Array) -> None:
    """Fill `out`, taking the outputs in the longest runs that fit."""
    if shape.outputs == 1:
        _forward_single(shape, weights, biases, signal, out)
        return
    lane = 0
    while lane < shape.outputs:
        left = shape.outputs - lane
        if left >= 64:
            _forward_lanes(scratch(LANES_64), lane, shape, weights, biases, signal, out)
        elif left >= 32:
            _forward_lanes(scratch(LANES_32), lane, shape, weights, biases, signal, out)
        elif left >= 8:
            _forward_lanes(scratch(LANES_8), lane, shape, weights, biases, signal, out)
        else:
            _forward_lanes(scratch(LANES_1), lane, shape, weights, biases, signal, out)
        lane += _run_length(left)


@inline_kernel
def _run_length(left: int) -> int:
    return 64 if left >= 64 else 32 if left >= 32 else 8 if left >= 8 else 1


@entry
def forward_rows(shape: Shape, weights: Array, biases: Array, signal: Array, out: Array) -> None:
    forward(shape, weights, biases, signal, out)


@inline_kernel
def add_row(target: Array, to: int, source: Array, first: int, width: int) -> None:
    """`target[to:][:width] += source[first:][:width]`."""
    run, index = scratch(LANES_8), 0
    while index + 8 <= width:
        lanes.load(run, source, first + index)
        lanes.add_into(run, target, to + index, np.float32(1))
        index += 8
    for rest in range(index, width):
        target[to + rest] += source[first + rest]
