"""Matrix products for small layers, whose sums stay in vector registers.

Every width is a multiple of `WIDTH`. Rows are taken `ROWS` at a time, so a matrix needs room for
that many past its last.
"""

from typing import NamedTuple

import numpy as np

from touchline.agents.policy.move_scorer import lanes
from touchline.agents.policy.move_scorer.lanes import LANES_16
from touchline.envs.core.compiled.jit import Array, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch

WIDTH, ROWS = 16, 4
Number = float | np.float32


class Matrix(NamedTuple):
    """Part of a flat array. With a `step` of 0, one row stands for all."""

    numbers: Array
    first: int
    step: int


@inline_kernel
def at(matrix: Matrix, row: int) -> int:
    return matrix.first + row * matrix.step


@inline_kernel
def multiply(
    out: Matrix,
    start: Matrix,
    left: Matrix,
    across: int,
    right: Matrix,
    shape: tuple[int, int, int],
    floor: Number,
) -> None:
    """`out = maximum(start + left @ right, floor)`, for a `shape` of (rows, inner, columns).

    The columns of `left` lie `across` apart, which lets it be a transpose.
    """
    rows, inner, columns = shape
    one, two, three, four = (
        scratch(LANES_16),
        scratch(LANES_16),
        scratch(LANES_16),
        scratch(LANES_16),
    )
    for column in range(0, columns, WIDTH):
        for row in range(0, rows, ROWS):
            lanes.load(one, start.numbers, at(start, row) + column)
            lanes.load(two, start.numbers, at(start, row + 1) + column)
            lanes.load(three, start.numbers, at(start, row + 2) + column)
            lanes.load(four, start.numbers, at(start, row + 3) + column)
            factor, terms = at(left, row), right.first + column
            for _ in range(inner):
                lanes.fused_add_from(one, right.numbers, terms, left.numbers[factor])
                lanes.fused_add_from(two, right.numbers, terms, left.numbers[factor + left.step])
                lanes.fused_add_from(
                    three, right.numbers, terms, left.numbers[factor + 2 * left.step]
                )
                lanes.fused_add_from(
                    four, right.numbers, terms, left.numbers[factor + 3 * left.step]
                )
                factor, terms = factor + across, terms + right.step
            lanes.store_above(one, out.numbers, at(out, row) + column, floor)
            lanes.store_above(two, out.numbers, at(out, row + 1) + column, floor)
            lanes.store_above(three, out.numbers, at(out, row + 2) + column, floor)
            lanes.store_above(four, out.numbers, at(out, row + 3) + column, floor)


@inline_kernel
def dot(matrix: Matrix, row: int, vector: Matrix, columns: int) -> Number:
    run, total = scratch(LANES_16), np.float32(0)
    for column in range(0, columns, WIDTH):
        lanes.load(run, matrix.numbers, at(matrix, row) + column)
        total += lanes.dot(run, vector.numbers, vector.first + column)
    return total


@inline_kernel
def add_row(out: Matrix, to: int, matrix: Matrix, row: int, factor: Number, columns: int) -> None:
    """`out[to] += factor * matrix[row]`."""
    run = scratch(LANES_16)
    for column in range(0, columns, WIDTH):
        lanes.load(run, matrix.numbers, at(matrix, row) + column)
        lanes.fused_add_into(run, out.numbers, at(out, to) + column, factor)


@kernel
def through_relu(
    gradients: Matrix, outputs: Matrix, biases: Matrix, rows: int, columns: int, rectified: bool
) -> None:
    """Zero the `gradients` of any outputs that a ReLU stopped, and add them up in `biases`."""
    run, total = scratch(LANES_16), scratch(LANES_16)
    for column in range(0, columns, WIDTH):
        lanes.load(total, biases.numbers, biases.first + column)
        for row in range(rows):
            place = at(gradients, row) + column
            if rectified:
                lanes.load(run, gradients.numbers, place)
                lanes.keep_where_positive(run, outputs.numbers, at(outputs, row) + column)
                lanes.store(run, gradients.numbers, place)
            lanes.add_from(total, gradients.numbers, place, np.float32(1))
        lanes.store(total, biases.numbers, biases.first + column)
