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


@intrinsic  # type: ignore[untyped-decorator]
def _deposit(typing: Any, bits: Any, places: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_WORD, [_WORD, _WORD])
        deposit = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64")
        return builder.call(deposit, values)

    return types.int64(types.int64, types.int64), generate


@inline_kernel
def _nth_bit_by_deposit(word: int, rank: int) -> int:
    return int(lowest(_deposit(1 << rank, word)))


@inline_kernel
def nth_in_byte(word: int, rank: int) -> int:
    """`nth_bit` for the lowest eight bits."""
    return int(_NTH_IN_BYTE[word & 255, rank & 7])


@inline_kernel
def _nth_bit_by_halving(word: int, rank: int) -> int:
    start = 0
    for half in (32, 16, 8):
        below = popcount(word >> start & (1 << half) - 1)
        start, rank = (start + half, rank - below) if below <= rank else (start, rank)
    return start + nth_in_byte(word >> start, rank)


_NTH_IN_BYTE = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype("i1")
# Before Zen 3, AMD's processors take dozens of cycles over the deposit.
_DEPOSITS = "+bmi2" in processor()[2] and processor()[1] not in ("bdver4", "znver1", "znver2")
nth_bit = _nth_bit_by_deposit if _DEPOSITS else _nth_bit_by_halving
"""The index of a word's set bit number `rank`, counted from 0."""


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


def _runs(size: int) -> list[tuple[int, int]]:
    """Each one's start and length. Only whole vectors compile well, so the last may overlap."""
    lanes = min(32, 1 << size.bit_length() - 1)
    runs = [(first, lanes) for first in range(0, size - lanes + 1, lanes)]
    last = 1 << (size % lanes - 1).bit_length()
    return [*runs, (size - last, last)] if size % lanes else runs


def _generate_spread(context: Any, builder: Any, signature: Any, values: Any) -> None:
    target, *kinds = signature.args
    item = context.get_data_type(target.dtype)
    start = builder.bitcast(block(context, builder, target, values[0])[0], item.as_pointer())
    floats = isinstance(target.dtype, types.Float)
    widen, plus = (builder.uitofp, builder.fadd) if floats else (builder.zext, builder.add)
    for first, lanes in _runs(target.nitems):
        vector = ir.VectorType(item, lanes)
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


@inline_kernel
def first(words: Array) -> int:
    """The lowest member of a set that is not empty."""
    member = 0
    for index in range(len(words) - 1, -1, -1):
        member = 64 * index + lowest(words[index]) if words[index] else member
    return member


def members(words: Any) -> list[int]:
    """For Python: the members of a word or an array of words, in order."""
    octets = np.array(words, dtype="<i8", ndmin=1).view(np.uint8)
    return np.flatnonzero(np.unpackbits(octets, bitorder="little")).tolist()


def words_of(chosen: Iterable[int], size: int) -> NDArray[np.int64]:
    """For Python: the set of `chosen` as an array of `size` words."""
    flags = np.zeros(64 * size, dtype=np.uint8)
    flags[list(chosen)] = 1
    return np.packbits(flags, bitorder="little").view("<i8")
