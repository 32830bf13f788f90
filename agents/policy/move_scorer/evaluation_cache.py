"""What a network answered lately. A search meets the same view in many of its playouts.

An answer depends only on the view and the legal moves, so the cache changes no result. As in the
tables of chess programs, those are known by a hash of 64 bits.
"""

import functools
from typing import Any, NamedTuple, Self

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Array, inline_kernel
from touchline.envs.core.compiled.memory import copy

_ENTRIES = 1024
_ENTRY = np.dtype([("key", "i8"), ("numbers", "f4", (30,))], align=True)
"""A decision with more moves is not kept."""


@functools.cache
def _salts(count: int) -> Array:
    return rng.streams(0, count).view(np.int64)


class EvaluationCache(NamedTuple):
    entries: Array
    question: Array
    """Words that begin with the observation's bytes, and end with the rest that is asked."""
    salts: Array

    @classmethod
    def of(cls, observation_bytes: int, legal_words: int) -> Self:
        words = -(-observation_bytes // 8) + legal_words + 1
        question = np.zeros(words + words % 2, np.int64)
        return cls(np.zeros(_ENTRIES, _ENTRY), question, _salts(len(question)))


@intrinsic  # type: ignore[untyped-decorator]
def _folded_product(typing: Any, a: Any, b: Any) -> Any:
    """The two halves of the whole product, one over the other, as in wyhash."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), ir.IntType(64))

    return types.int64(types.int64, types.int64), generate


@inline_kernel
def key_of(cache: EvaluationCache, legal: Array, for_value: bool) -> int:
    """The key of the observation in `question`, with these legal moves."""
    question, salts, last = cache.question, cache.salts, len(cache.question) - 1
    copy(question[last - len(legal) : last], legal)
    question[last], key = for_value, 0
    for at in range(0, last, 2):
        key ^= _folded_product(question[at] ^ salts[at], question[at + 1] ^ salts[at + 1])
    return key


@inline_kernel
def recall(cache: EvaluationCache, key: int, answer: Array) -> bool:
    """Fill `answer`, if it is known."""
    entry = cache.entries[key >> 32 & _ENTRIES - 1]
    if entry.key == key:
        copy(answer, entry.numbers)
    return bool(entry.key == key)


@inline_kernel
def keep(cache: EvaluationCache, key: int, answer: Array) -> None:
    entry = cache.entries[key >> 32 & _ENTRIES - 1]
    if len(answer) <= len(entry.numbers):
        entry.key = key
        copy(entry.numbers[: len(answer)], answer)
