"""Short vectors as values in a kernel, for loops that LLVM would leave scalar.

A vector is what `load` gives. It takes `+`, `-`, `*`, `min` and `max`, with a vector like it or
with a number. One of floats also takes `/`, `abs`, `math.sqrt`, `math.floor` and `math.copysign`.
So one kernel can serve floats and vectors, and each lane gets the bits that scalar code would get.
Whole numbers are signed, and keep their width. A comparison gives a bit set, a bit for each lane.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from touchline.envs.core.compiled._numba import cgutils
from touchline.envs.core.compiled.bits import lowest
from touchline.envs.core.compiled.jit import Array, inline_kernel
from touchline.envs.core.compiled.memory import block

Vector: TypeAlias = Any
QUAD = 4
"""The `float64` lanes of an AVX register."""
_INDEX, _WORD = ir.IntType(32), ir.IntType(64)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"{lanes}x{dtype}")


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        item = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(item, kind.lanes))


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(order))(order))


def _as_vectors(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """The arguments, with each number repeated in all lanes."""
    like = next(kind for kind in kinds if isinstance(kind, _Vector))

    def repeated(kind: Any, value: Any) -> Any:
        number = context.cast(builder, value, kind, like.dtype)
        one = builder.insert_element(context.get_value_type(like)(None), number, _INDEX(0))
        return _shuffled(builder, one, [0] * like.lanes)

    pairs = zip(kinds, values, strict=True)
    return [value if kind == like else repeated(kind, value) for kind, value in pairs]


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), vectors)


def _on(floats: str, integers: str, *fixed: Any) -> Callable[..., Any]:
    """The builder's method for each kind of lane."""

    def build(builder: Any, *vectors: Any) -> Any:
        is_whole = isinstance(vectors[0].type.element, ir.IntType)
        return getattr(builder, integers if is_whole else floats)(*fixed, *vectors)

    return build


def _comparing(symbol: str) -> Callable[..., Any]:
    def compare(builder: Any, a: Any, b: Any) -> Any:
        flags = _on("fcmp_ordered", "icmp_signed", symbol)(builder, a, b)
        return builder.zext(builder.bitcast(flags, ir.IntType(a.type.count)), _WORD)

    return compare


def _preferring(symbol: str) -> Callable[..., Any]:
    beats = _on("fcmp_ordered", "icmp_signed", symbol)
    return lambda builder, a, b: builder.select(beats(builder, b, a), b, a)


_COMPARISONS = {operator.lt: _comparing("<"), operator.gt: _comparing(">")}
_COMPARISONS |= {operator.le: _comparing("<="), operator.ge: _comparing(">=")}
_OPERATIONS: dict[Any, Callable[..., Any]] = {
    operator.add: _on("fadd", "add"),
    operator.sub: _on("fsub", "sub"),
    operator.mul: _on("fmul", "mul"),
    operator.neg: _on("fneg", "neg"),
    min: _preferring("<"),
    max: _preferring(">"),
    operator.truediv: lambda builder, a, b: builder.fdiv(a, b),
    abs: lambda builder, a: _call(builder, "fabs", a),
    math.sqrt: lambda builder, a: _call(builder, "sqrt", a),
    math.floor: lambda builder, a: _call(builder, "floor", a),
    math.copysign: lambda builder, a, b: _call(builder, "copysign", a, b),
    **_COMPARISONS,
}


def _common(*kinds: Any) -> Any:
    """The type of vector among some arguments, if the others are the same or are numbers."""
    others = {kind for kind in kinds if kind is not None and not isinstance(kind, types.Number)}
    return others.pop() if [type(kind) for kind in others] == [_Vector] else None


def _register(function: Any) -> None:
    def typer(a: Any, b: Any = None) -> Any:
        kind = _common(a, b)
        return types.int64 if kind is not None and function in _COMPARISONS else kind

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = _as_vectors(context, builder, signature.args, values)
        return _OPERATIONS[function](builder, *vectors)

    type_callable(function)(lambda context: typer)
    for kinds in (_Vector,), (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(function, *kinds)(lower)


for _function in _OPERATIONS:
    _register(_function)


def _address(context: Any, builder: Any, kind: Any, array: Any, first: Any, lanes: int) -> Any:
    item, (start, size) = context.get_data_type(kind.dtype), block(context, builder, kind, array)
    if numba.config.BOUNDSCHECK:
        last = builder.sub(builder.udiv(size, _WORD(kind.dtype.bitwidth // 8)), _WORD(lanes))
        outside = [
            builder.icmp_signed(*test) for test in (("<", first, _WORD(0)), (">", first, last))
        ]
        with cgutils.if_unlikely(builder, builder.or_(*outside)):
            context.call_conv.return_user_exc(builder, IndexError, ("lanes past the array",))
    address = builder.gep(builder.bitcast(start, item.as_pointer()), [first])
    return builder.bitcast(address, ir.VectorType(item, lanes).as_pointer())


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def load(typing: Any, array: Any, first: Any, lanes: Any) -> Any:
    """The vector of a constant number of an array's items, from `first` on."""
    _ = _register  # the cache follows names, and every vector begins here

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], lanes.literal_value)
        return builder.load(address, align=1)

    if not isinstance(lanes, types.IntegerLiteral) or array.dtype in types.unsigned_domain:
        return None
    return _Vector(array.dtype, lanes.literal_value)(array, types.int64, lanes), generate


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def load_singles(typing: Any, array: Any, first: Any, lanes: Any) -> Any:
    """As `load`, from whole numbers or `float32`, and as `float32`."""
    _ = _register

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], lanes.literal_value)
        items, kind = builder.load(address, align=1), context.get_value_type(signature.return_type)
        if array.dtype == types.float32:
            return items
        return (builder.sitofp if array.dtype.signed else builder.uitofp)(items, kind)

    if not isinstance(lanes, types.IntegerLiteral) or array.layout != "C":
        return None
    return _Vector(types.float32, lanes.literal_value)(array, types.int64, lanes), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(typing: Any, array: Any, first: Any, vector: Any) -> Any:
    """Write a vector into an array of its own type, from `first` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], vector.lanes)
        builder.store(values[2], address, align=1)

    return (
        (types.void(array, types.int64, vector), generate) if array.dtype == vector.dtype else None
    )


@intrinsic  # type: ignore[untyped-decorator]
def converted(typing: Any, vector: Any, dtype: Any) -> Any:
    """A vector as `np.float32` or `np.float64`."""
    kind = _Vector(dtype.instance_type, vector.lanes)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convert = builder.fpext if kind.dtype == types.float64 else builder.fptrunc
        return convert(values[0], context.get_value_type(kind))

    return kind(vector, dtype), generate


@intrinsic  # type: ignore[untyped-decorator]
def rough_multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, whose last bit depends on the processor. No result may depend on that bit."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "fmuladd", *_as_vectors(context, builder, signature.args, values))

    return _common(a, b, c)(a, b, c), generate


@intrinsic  # type: ignore[untyped-decorator]
def where(typing: Any, chosen: Any, a: Any, b: Any) -> Any:
    """`a` in the lanes of the bit set `chosen`, and `b` in the others."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = signature.return_type.lanes
        flags = builder.trunc(values[0], ir.IntType(lanes))
        flags = builder.bitcast(flags, ir.VectorType(ir.IntType(1), lanes))
        return builder.select(flags, *_as_vectors(context, builder, signature.args[1:], values[1:]))

    return _common(a, b)(types.int64, a, b), generate


@intrinsic  # type: ignore[untyped-decorator]
def largest(typing: Any, vector: Any) -> Any:
    """The largest number in a vector of 2, 4, 8 or 16 lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        best = values[0]
        while half := best.type.count // 2:
            halves = (_shuffled(builder, best, [*range(at, at + half)]) for at in (0, half))
            best = _OPERATIONS[max](builder, *halves)
        return builder.extract_element(best, _INDEX(0))

    return vector.dtype(vector), generate


@inline_kernel
def quad(array: Array) -> Vector:
    """The first `QUAD` items of an array."""
    return load(array, 0, QUAD)


@inline_kernel
def like(vector: Vector, number: float) -> Vector:
    """A vector of the same type, with one number in all its lanes."""
    return where(0, vector, number)


@inline_kernel
def repeat(array: Array, first: int, number: float) -> None:
    """Write a number eight times. To list a few copies, that beats a loop that is mispredicted."""
    store(array, first, like(load(array, first, 8), number))


@inline_kernel
def argmax(values: Array, allowed: int) -> int:
    """The first place in the bit set `allowed` with the largest value, or 0 if there is none.

    The length of `values` is a multiple of `QUAD`.
    """
    best = where(allowed, quad(values), -math.inf)
    for first in range(QUAD, len(values), QUAD):
        best = max(best, where(allowed >> first, load(values, first, QUAD), -math.inf))
    top, places = largest(best), 0
    for first in range(0, len(values), QUAD):
        places |= (load(values, first, QUAD) >= top) << first
    return int(lowest(places & allowed) & 63)
