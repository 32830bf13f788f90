"""Bit sets: one `int64` word, or an array of words in which member `i` is bit `i % 64`.

Words are signed because numba turns a mix of `uint64` and signed integers into floats.
"""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from touchline.envs.core.compiled._numba import cgutils, processor
from touchline.envs.core.compiled.jit import Array, inline_kernel
from touchline.envs.core.compiled.memory import block

_WORD = ir.IntType(64)


@intrinsic  # type: ignore[untyped-decorator]
def popcount(typing: Any, word: Any) -> Any:
    """How many bits of a word are set."""
    return types.int64(types.int64), lambda context, builder, _, values: builder.ctpop(values[0])


@intrinsic  # type: ignore[untyped-decorator]
def lowest(typing: Any, word: Any) -> Any:
    """The index of a word's lowest set bit, or 64."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def without_lowest(typing: Any, word: Any) -> Any:
    """`word & (word - 1)`, which written out would overflow at the sign bit."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.and_(values[0], builder.sub(values[0], _WORD(1)))

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def shift_down(typing: Any, word: Any, places: Any) -> Any:
    """`word >> places` that shifts in zeros, not the sign."""
    signature = types.int64(types.int64, types.int64)
    return signature, lambda context, builder, _, values: builder.lshr(*values)


def _nth_bit_by_clearing(word: int, rank: int) -> int:
    for _ in range(rank):
        word = without_lowest(word)
    return int(lowest(word))


@intrinsic  # type: ignore[untyped-decorator]
def nth_bit(typing: Any, word: Any, rank: Any) -> Any:
    """The index of a word's set bit number `rank`, counted from 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if "+bmi2" not in processor()[2]:
            return context.compile_internal(builder, _nth_bit_by_clearing, signature, values)
        kind = ir.FunctionType(_WORD, [_WORD, _WORD])
        deposit = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64")
        bit = builder.call(deposit, [builder.shl(_WORD(1), values[1]), values[0]])
        return builder.cttz(bit, cgutils.false_bit)

    return types.int64(types.int64, types.int64), generate


def _flags(context: Any, builder: Any, kind: Any, bits: Any, first: int, lanes: int) -> Any:
    """`lanes` bits of a word or an array of words, from bit `first` on, as a vector."""

    def word(index: int) -> Any:
        if isinstance(kind, types.Integer):
            return bits
        words = builder.bitcast(block(context, builder, kind, bits)[0], _WORD.as_pointer())
        return builder.load(builder.gep(words, [_WORD(index)]), align=1)

    run = builder.lshr(word(first // 64), _WORD(first % 64))
    if first % 64 + lanes > 64:
        run = builder.or_(run, builder.shl(word(first // 64 + 1), _WORD(64 - first % 64)))
    run = builder.trunc(run, ir.IntType(lanes))
    return builder.bitcast(run, ir.VectorType(ir.IntType(1), lanes))


def _generate_spread(context: Any, builder: Any, signature: Any, values: Any) -> None:
    target, *kinds = signature.args
    item = context.get_data_type(target.dtype)
    start = builder.bitcast(block(context, builder, target, values[0])[0], item.as_pointer())
    floats = isinstance(target.dtype, types.Float)
    widen, plus = (builder.uitofp, builder.fadd) if floats else (builder.zext, builder.add)
    # Only whole vectors compile well, so the last one overlaps the one before.
    lanes = min(32, 1 << target.nitems.bit_length() - 1)
    vector = ir.VectorType(item, lanes)
    for first in [*range(0, target.nitems - lanes, lanes), target.nitems - lanes]:
        sets = zip(kinds, values[1:], strict=True)
        terms = [widen(_flags(context, builder, *one, first, lanes), vector) for one in sets]
        address = builder.bitcast(builder.gep(start, [_WORD(first)]), vector.as_pointer())
        builder.store(functools.reduce(plus, terms), address, align=1)


def _spread_signature(target: Any, *sets: Any) -> Any:
    kinds = [types.int64 if isinstance(kind, types.Integer) else kind for kind in sets]
    if not isinstance(target, types.NestedArray) or (types.int64 in kinds and target.nitems > 64):
        return None
    return types.void(target, *kinds), _generate_spread


@intrinsic  # type: ignore[untyped-decorator]
def spread(typing: Any, target: Any, bits: Any) -> Any:
    """Fill a record's array field with one 0 or 1 for each bit of a word or an array of words."""
    return _spread_signature(target, bits)


@intrinsic  # type: ignore[untyped-decorator]
def spread_sum(typing: Any, target: Any, bits: Any, more: Any) -> Any:
    """As `spread`, with 0, 1 or 2 for how many of the two sets hold each member."""
    return _spread_signature(target, bits, more)


@inline_kernel
def has(words: Array, member: int) -> bool:
    """Whether an array of words holds a member."""
    return bool(words[member >> 6] >> (member & 63) & 1)


@inline_kernel
def add(words: Array, member: int) -> None:
    """Put a member into an array of words."""
    words[member >> 6] |= 1 << (member & 63)


@inline_kernel
def remove(words: Array, member: int) -> None:
    """Take a member out of an array of words."""
    words[member >> 6] &= ~(1 << (member & 63))


@inline_kernel
def add_word(words: Array, first: int, word: int) -> None:
    """Add member `first + i` for each set bit `i` of `word`."""
    index, shift = first >> 6, first & 63
    words[index] |= word << shift
    if shift and index + 1 < len(words):
        words[index + 1] |= shift_down(word, 64 - shift)


@inline_kernel
def count(words: Array) -> int:
    """How many members an array of words has."""
    total = 0
    for index in range(len(words)):
        total += popcount(words[index])
    return total


@inline_kernel
def nth(words: Array, rank: int) -> int:
    """The member number `rank` of a set, counted from 0; free of branches on the data."""
    index = before = total = 0
    for passed in range(len(words) - 1):
        total += popcount(words[passed])
        index += total <= rank
        before = total if total <= rank else before
    return int(64 * index + nth_bit(words[index], rank - before))


def members(words: Any) -> list[int]:
    """For Python: the members of a word or an array of words, in order."""
    octets = np.array(words, dtype="<i8", ndmin=1).view(np.uint8)
    return np.flatnonzero(np.unpackbits(octets, bitorder="little")).tolist()


def words_of(chosen: Iterable[int], size: int) -> NDArray[np.int64]:
    """For Python: the set of `chosen` as an array of `size` words."""
    flags = np.zeros(64 * size, dtype=np.uint8)
    flags[list(chosen)] = 1
    return np.packbits(flags, bitorder="little").view("<i8")
