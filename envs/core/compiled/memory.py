"""Whole-block moves and stack space, which numba's slice assignment and `np.empty` do slowly."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from touchline.envs.core.compiled._numba import cgutils

_BYTE = ir.IntType(8)
_CACHE_LINE = 64


def block(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    """The address and the size in bytes of a record or a contiguous array."""
    if isinstance(kind, types.Record):
        address, size = value, context.get_constant(types.intp, kind.size)
    else:
        array = context.make_array(kind)(context, builder, value)
        item = context.get_abi_sizeof(context.get_data_type(kind.dtype))
        address, size = array.data, builder.mul(array.nitems, array.nitems.type(item))
    return builder.bitcast(address, _BYTE.as_pointer()), size


def _is_block(kind: Any) -> bool:
    return isinstance(kind, types.Record) or (isinstance(kind, types.Array) and kind.layout == "C")


@intrinsic  # type: ignore[untyped-decorator]
def clear(typing: Any, target: Any) -> Any:
    """Zero a record or a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cgutils.memset(builder, *block(context, builder, target, values[0]), 0)

    return (types.void(target), generate) if _is_block(target) else None


@intrinsic  # type: ignore[untyped-decorator]
def copy(typing: Any, target: Any, source: Any) -> Any:
    """Fill all of `target` with the first bytes of `source`. The two must not overlap."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, size = block(context, builder, target, values[0])
        origin, available = block(context, builder, source, values[1])
        if numba.config.BOUNDSCHECK:
            with cgutils.if_unlikely(builder, builder.icmp_signed(">", size, available)):
                context.call_conv.return_user_exc(builder, IndexError, ("copy past the source",))
        cgutils.raw_memcpy(builder, to, origin, size, 1)

    items = {getattr(target, "dtype", target), getattr(source, "dtype", source)}
    alike = len(items) == 1 or items == {types.int8, types.uint8}
    usable = alike and _is_block(target) and _is_block(source)
    return (types.void(target, source), generate) if usable else None


@intrinsic  # type: ignore[untyped-decorator]
def as_record(typing: Any, row: Any, dtype: Any) -> Any:
    """See a contiguous array as one record of `dtype`; only fields inside the row may be used."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, _ = block(context, builder, row, values[0])
        return builder.bitcast(address, context.get_value_type(dtype.dtype))

    return (dtype.dtype(row, dtype), generate) if _is_block(row) else None


@intrinsic  # type: ignore[untyped-decorator]
def scratch(typing: Any, dtype: Any) -> Any:
    """An uninitialised record of `dtype` on the stack, valid until the calling kernel returns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            slot = builder.alloca(ir.ArrayType(_BYTE, dtype.dtype.size))
        slot.align = 32
        return builder.bitcast(slot, context.get_value_type(dtype.dtype))

    return dtype.dtype(dtype), generate


@intrinsic  # type: ignore[untyped-decorator]
def pinned(typing: Any, record: Any) -> Any:
    """The same record, at an address that LLVM cannot see through.

    Pin it inside a long loop. Before the loop, LLVM would work out the addresses that even its
    rarest branches need, and keep them all on the stack.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type, [values[0].type])
        return builder.call(ir.InlineAsm(kind, "", "=r,0"), values, attrs=("readnone", "nounwind"))

    return record(record), generate


def offset_of(record: np.dtype[np.void], field: str) -> int:
    """For Python: how many bytes of a record lie before a field."""
    return int(cast(Any, record.fields)[field][1])


def _prefetching(size: int) -> Callable[..., None]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start, number = block(context, builder, signature.args[0], values[0])[0], ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [start.type, number, number, number])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in (*range(0, size - 1, _CACHE_LINE), size - 1):  # it may begin in mid-line
            line = builder.gep(start, [number(offset)])
            builder.call(hint, [line, number(0), number(3), number(1)])  # to read, to keep, data

    return generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, target: Any) -> Any:
    """Start loading a record, or an array that is a record's field, into the processor's cache."""
    if isinstance(target, types.NestedArray):  # whose `size` is that of one item
        return types.void(target), _prefetching(target.nitems * target.size)
    sized = isinstance(target, types.Record)
    return (types.void(target), _prefetching(target.size)) if sized else None


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def prefetch_bytes(typing: Any, target: Any, size: Any) -> Any:
    """As `prefetch`, for a constant number of its first bytes."""
    known = isinstance(size, types.IntegerLiteral)
    return (types.void(target, size), _prefetching(size.literal_value)) if known else None
