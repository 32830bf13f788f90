"""Dense layers and the draw of a move, compiled so that every processor gives the same bits.

BLAS orders its sums to suit the processor. Here each output starts from its bias and adds its
inputs in their order, and vector instructions only work on different outputs side by side.
"""

import itertools
import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from touchline.agents.network.features import Floats
from touchline.envs.core.compiled import portable_math
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, inline_kernel
from touchline.envs.core.compiled.memory import as_record, block, copy, scratch

Layers = tuple[tuple[Floats, Floats], ...]
"""The weights of each, as (inputs, outputs), and its biases."""
_LANES = 32
_SUMS = np.dtype([("lanes", "f4", (_LANES,))])
_CACHE_LINE = 16  # floats
_NO_OFFSETS, _NO_ROWS = np.empty((0, 0), np.float32), np.empty(0, np.int64)


@intrinsic  # type: ignore[untyped-decorator]
def _add_scaled(typing: Any, sums: Any, terms: Any, factor: Any) -> Any:
    """`sums += factor * terms` on `_LANES` floats, which stay in registers as in no numba loop."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector, index = ir.VectorType(ir.FloatType(), _LANES), ir.IntType(32)
        target, source = (
            builder.bitcast(block(context, builder, kind, value)[0], vector.as_pointer())
            for kind, value in zip((sums, terms), values, strict=False)
        )
        first = builder.insert_element(vector(None), values[2], index(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(index, _LANES)(None))
        products = builder.fmul(factors, builder.load(source, align=4))
        builder.store(builder.fadd(builder.load(target, align=4), products), target, align=4)

    return types.void(sums, terms, types.float32), generate


@inline_kernel
def _layer(
    weights: Array, size: int, width: int, signal: Array, used: Array, count: int, result: Array
) -> None:
    """Of `size` inputs, only the first `count` that are listed in `used` contribute."""
    sums = scratch(_SUMS)
    for group in range(-(-width // _LANES)):
        first = group * (size + 1)
        copy(sums, weights[first + size])
        for place in range(count):
            _add_scaled(sums, weights[first + used[place]], signal[used[place]])
        copy(as_record(result[group * _LANES :], _SUMS), sums)


@entry
def _forward(
    weights: Array,
    widths: Array,
    inputs: Array,
    offsets: Array,
    rows: Array,
    outputs: Array,
    work: Array,
    used: Array,
) -> None:
    for row in range(len(inputs)):
        signal, first, count = inputs[row], 0, 0
        for index in range(widths[0]):
            used[count] = index
            count += signal[index] != 0
        for layer in range(len(widths) - 1):
            size, width, result = widths[layer], widths[layer + 1], work[layer & 1]
            _layer(weights[first:], size, width, signal, used, count, result)
            first += -(-width // _LANES) * (size + 1)
            if layer == 0 and len(rows):
                if not 0 <= rows[row] < len(offsets):
                    raise IndexError("a row has no offsets")
                offset = offsets[rows[row]]
                for index in range(width):
                    result[index] += offset[index]
            signal, count = result, 0
            for index in range(width):  # the ReLU
                used[count] = index
                count += signal[index] > 0
        copy(outputs[row], signal)


def _packed(layers: Layers) -> NDArray[Any]:
    """Layer by layer, for each group of `_LANES` outputs: each input's weights, then the biases."""
    groups = []
    for weights, biases in layers:
        padded = np.pad(np.vstack([weights, biases]), ((0, 0), (0, -len(biases) % _LANES)))
        groups += np.hsplit(padded, padded.shape[1] // _LANES)
    floats = np.concatenate(groups).ravel()
    room = np.empty(len(floats) + _CACHE_LINE, np.float32)
    aligned = room[-room.ctypes.data // room.itemsize % _CACHE_LINE :][: len(floats)]
    aligned[:] = floats
    return aligned.view(_SUMS)


class Perceptron:
    """Dense layers with a ReLU between each two. Inputs that are zero cost next to nothing."""

    def __init__(self, layers: Layers) -> None:
        widths = [len(layers[0][0]), *(len(biases) for _, biases in layers)]
        if [weights.shape for weights, _ in layers] != list(itertools.pairwise(widths)):
            raise ValueError("each layer must take the outputs of the one before")
        self._weights, self._widths = _packed(layers), np.array(widths, dtype=np.int64)
        self._room = max(widths) + _LANES

    def __call__(
        self, inputs: Floats, offsets: Floats = _NO_OFFSETS, rows: NDArray[np.int64] = _NO_ROWS
    ) -> Floats:
        """The outputs for each row of `inputs`. The first layer adds `offsets[rows]`, if given."""
        widths, count = self._widths, len(inputs)
        fits = not len(rows) or (len(rows), offsets.shape[1]) == (count, widths[1])
        if inputs.shape[1] != widths[0] or not fits:
            raise ValueError("the inputs do not fit the network's first layer")
        outputs = np.empty((count, widths[-1]), np.float32)
        work, used = np.empty((2, self._room), np.float32), np.empty(self._room, np.int64)
        inputs = np.ascontiguousarray(inputs, np.float32)
        _forward(self._weights, widths, inputs, offsets, rows, outputs, work, used)
        return outputs


@entry
def _draw(logits: Array, temperature: float, uniform: Array, sums: Array, picks: Array) -> None:
    for row in range(len(logits)):
        highest, total, pick = -math.inf, 0.0, 0
        for logit in logits[row]:
            highest = logit if logit > highest else highest
        for place in range(len(sums)):
            total += portable_math.exp((logits[row, place] - highest) / temperature)
            sums[place] = total
        for place in range(len(sums) - 1):
            pick += sums[place] <= uniform[row] * total
        picks[row] = pick


def draw(logits: Floats, temperature: float, seeds: NDArray[np.uint64]) -> NDArray[np.int64]:
    """For each row and its seed, a column drawn by the softmax of `logits / temperature`."""
    if seeds.shape != (len(logits),):
        raise ValueError("each row of logits needs one seed")
    picks, uniform = np.empty(len(logits), np.int64), (seeds >> np.uint64(11)) * 2.0**-53
    _draw(logits, float(temperature), uniform, np.empty(logits.shape[1]), picks)
    return picks
