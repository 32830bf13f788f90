"""Runs of floats that stay in vector registers, as they do in no numba loop.

A run is a `scratch` record of one of the types below. Each operation takes it, a flat `float32`
array and the index at which the run meets that array. Every product and every sum is rounded on its
own, so the bits are the same whatever the width of the processor's vectors. Only the `fused`
operations, which are for training, round as the processor likes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from touchline.envs.core.compiled._numba import cgutils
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
def add_into(typing: Any, run: Any, array: Any, first: Any, factor: Any) -> Any:
    """`array[first:] += factor * run`."""
    generate = _generator(lambda builder, own, part, by: _add_scaled(builder, part, own, by))
    return types.void(run, array, types.int64, types.float32), generate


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


@intrinsic  # type: ignore[untyped-decorator]
def outside_8(typing: Any, array: Any, first: Any, floor: Any) -> Any:
    """A bit for each of 8 floats that is above 0 or below `floor`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        items = builder.load(_part(context, builder, array, values[0], values[1], 8), align=4)
        above = builder.fcmp_ordered(">", items, items.type(None))
        below = builder.fcmp_ordered("<", items, _repeated(builder, values[2], 8))
        return builder.zext(builder.bitcast(builder.or_(above, below), ir.IntType(8)), _WORD)

    return types.int64(array, types.int64, types.float32), generate


@intrinsic  # type: ignore[untyped-decorator]
def nonzero_32(typing: Any, array: Any, first: Any) -> Any:
    """A bit for each of 32 whole numbers that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        items = builder.load(_part(context, builder, array, values[0], values[1], 32), align=1)
        flags = builder.icmp_unsigned("!=", items, items.type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(32)), _WORD)

    return types.int64(array, types.int64), generate
