"""Runs of floats that stay in vector registers, as they do in no numba loop.

A run is a `scratch` record of one of the types below. Each operation takes it, a flat `float32`
array and the index at which the run meets that array. IEEE 754 fixes how each one rounds, so the
bits are the same on every processor. Only the `fused` operations, which are for training, round as
the processor likes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from touchline.envs.core.compiled._numba import cgutils, processor
from touchline.envs.core.compiled.jit import Array, inline_kernel
from touchline.envs.core.compiled.memory import block

LANES_64, LANES_32, LANES_16, LANES_8, LANES_1 = (
    np.dtype([("lanes", "f4", (n,))]) for n in (64, 32, 16, 8, 1)
)
_INDEX, _WORD = ir.IntType(32), ir.IntType(64)


def _part(context: Any, builder: Any, kind: Any, array: Any, first: Any, lanes: int) -> Any:
    """The address of `lanes` items of an array, as one vector."""
    item = context.get_data_type(kind.dtype)
    array = context.make_array(kind)(context, builder, array)
    if numba.config.BOUNDSCHECK:
        outside = builder.or_(
            builder.icmp_signed("<", first, _WORD(0)),
            builder.icmp_signed(">", builder.add(first, _WORD(lanes)), array.nitems),
        )
        with cgutils.if_unlikely(builder, outside):
            context.call_conv.return_user_exc(builder, IndexError, ("lanes past the array",))
    vector = ir.VectorType(item, lanes).as_pointer()
    return builder.bitcast(builder.gep(array.data, [first]), vector)


def _repeated(builder: Any, number: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, lanes)(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, lanes)(None))


def _generator(operation: Callable[..., Any]) -> Callable[..., Any]:
    """`operation` gets the builder, the addresses of the run and the array's part, and more."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        run, array = signature.args[:2]
        part = _part(context, builder, array, values[1], values[2], run.size // 4)
        own = builder.bitcast(block(context, builder, run, values[0])[0], part.type)
        return operation(builder, own, part, *values[3:])

    return generate


def _copy(builder: Any, target: Any, source: Any) -> None:
    builder.store(builder.load(source, align=4), target, align=4)


def _add_scaled(builder: Any, target: Any, source: Any, factor: Any, flags: Any = ()) -> None:
    terms = builder.load(source, align=4)
    products = builder.fmul(_repeated(builder, factor, terms.type.count), terms, flags=flags)
    sums = builder.fadd(builder.load(target, align=4), products, flags=flags)
    builder.store(sums, target, align=4)


def _fma_in_doubles(builder: Any, *operands: Any) -> Any:
    """For an x86 processor without the instruction. The product of two floats is an exact double.

    An inexact sum gets an odd last bit, so that it rounds to the same float as the exact one.
    """
    floats = operands[0].type
    doubles, words = (ir.VectorType(item, floats.count) for item in (ir.DoubleType(), _WORD))
    a, b, addend = (builder.fpext(operand, doubles) for operand in operands)
    total = builder.fadd(product := builder.fmul(a, b), addend)
    taken = builder.fsub(total, product)
    lost = builder.fsub(product, builder.fsub(total, taken))
    lost = builder.fmul(builder.fadd(lost, builder.fsub(addend, taken)), total)
    too_large, inexact = (builder.fcmp_ordered(test, lost, doubles(None)) for test in ("<", "!="))
    truncated = builder.add(builder.bitcast(total, words), builder.sext(too_large, words))
    odd = builder.or_(truncated, builder.zext(inexact, words))
    return builder.fptrunc(builder.bitcast(odd, doubles), floats)


def _fma(builder: Any, run: Any, part: Any, factor: Any) -> None:
    terms, sums = builder.load(part, align=4), builder.load(run, align=4)
    operands = _repeated(builder, factor, terms.type.count), terms, sums
    platform, _, features = processor()
    if platform.startswith("x86") and "+fma" not in features.split(","):
        sums = _fma_in_doubles(builder, *operands)
    else:
        kind, name = ir.FunctionType(sums.type, [sums.type] * 3), f"llvm.fma.v{sums.type.count}f32"
        sums = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)
    builder.store(sums, run, align=4)


def _store_above(builder: Any, run: Any, part: Any, floor: Any) -> None:
    items = builder.load(run, align=4)
    floors = _repeated(builder, floor, items.type.count)
    builder.store(builder.select(builder.fcmp_ordered("<", items, floors), floors, items), part, 4)


def _keep_where_positive(builder: Any, run: Any, part: Any) -> None:
    items = builder.load(run, align=4)
    positive = builder.fcmp_ordered(">", builder.load(part, align=4), items.type(None))
    builder.store(builder.select(positive, items, items.type(None)), run, align=4)


def _dot(builder: Any, run: Any, part: Any) -> Any:
    sums = builder.fmul(builder.load(run, align=4), builder.load(part, align=4))
    while half := sums.type.count // 2:
        halves = (ir.VectorType(_INDEX, half)([*range(n, n + half)]) for n in (0, half))
        sums = builder.fadd(*(builder.shuffle_vector(sums, sums, picks) for picks in halves))
    return builder.extract_element(sums, _INDEX(0))


@intrinsic  # type: ignore[untyped-decorator]
def load(typing: Any, run: Any, array: Any, first: Any) -> Any:
    return types.void(run, array, types.int64), _generator(_copy)


@intrinsic  # type: ignore[untyped-decorator]
def store(typing: Any, run: Any, array: Any, first: Any) -> Any:
    generate = _generator(lambda builder, own, part: _copy(builder, part, own))
    return types.void(run, array, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_from(typing: Any, run: Any, array: Any, first: Any, factor: Any) -> Any:
    """`run += factor * array[first:]`."""
    return types.void(run, array, types.int64, types.float32), _generator(_add_scaled)


@intrinsic  # type: ignore[untyped-decorator]
def fma_from(typing: Any, run: Any, array: Any, first: Any, factor: Any) -> Any:
    """`add_from` with one rounding for the product and the sum, on every processor."""
    return types.void(run, array, types.int64, types.float32), _generator(_fma)


@intrinsic  # type: ignore[untyped-decorator]
def fused_add_from(typing: Any, run: Any, array: Any, first: Any, factor: Any) -> Any:
    generate = _generator(partial(_add_scaled, flags=["contract"]))
    return types.void(run, array, types.int64, types.float32), generate


@intrinsic  # type: ignore[untyped-decorator]
def fused_add_into(typing: Any, run: Any, array: Any, first: Any, factor: Any) -> Any:
    generate = _generator(lambda to, own, part, by: _add_scaled(to, part, own, by, ["contract"]))
    return types.void(run, array, types.int64, types.float32), generate


@intrinsic  # type: ignore[untyped-decorator]
def store_above(typing: Any, run: Any, array: Any, first: Any, floor: Any) -> Any:
    """`array[first:] = maximum(run, floor)`, in which a NaN stays one."""
    return types.void(run, array, types.int64, types.float32), _generator(_store_above)


@intrinsic  # type: ignore[untyped-decorator]
def keep_where_positive(typing: Any, run: Any, array: Any, first: Any) -> Any:
    """`run *= array[first:] > 0`."""
    return types.void(run, array, types.int64), _generator(_keep_where_positive)


@intrinsic  # type: ignore[untyped-decorator]
def dot(typing: Any, run: Any, array: Any, first: Any) -> Any:
    """The sum of the products, added in halves."""
    return types.float32(run, array, types.int64), _generator(_dot)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def nonzero(typing: Any, array: Any, first: Any, lanes: Any) -> Any:
    """A bit for each of a constant number of items that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        part = _part(context, builder, array, values[0], values[1], lanes.literal_value)
        items, floats = builder.load(part, align=1), isinstance(array.dtype, types.Float)
        compare = builder.fcmp_unordered if floats else builder.icmp_unsigned
        flags = compare("!=", items, items.type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(lanes.literal_value)), _WORD)

    known = isinstance(lanes, types.IntegerLiteral)
    return (types.int64(array, types.int64, lanes), generate) if known else None


@inline_kernel
def _nonzero_piece(array: Array, first: int, wide: bool) -> int:
    return int(nonzero(array, first, 32) if wide else nonzero(array, first, 8))


@inline_kernel
def nonzero_from(array: Array, start: int, size: int, first: int) -> int:
    """Of the `size` items at `start`, a bit for each of the 64 from `first` on that is not 0."""
    word, wide = 0, array.itemsize == 1 and size >= 32
    step = 32 if wide else 8
    if first + 64 <= size:
        word = nonzero(array, start + first, 64)
    elif size >= step:
        piece, last = first, size - step  # the last piece overlaps the one before
        while piece < last:
            word |= _nonzero_piece(array, start + piece, wide) << piece - first
            piece += step
        word |= _nonzero_piece(array, start + last, wide) >> piece - last << piece - first
    else:
        while size:
            size -= 1
            word = word << 1 | (array[start + size] != 0)
    return word
