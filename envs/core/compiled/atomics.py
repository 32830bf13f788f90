"""Atomic operations on an item of an `int64` array, with which threads share out a batch."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from touchline.envs.core.compiled._numba import cgutils, processor


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


@intrinsic  # type: ignore[untyped-decorator]
def load(typing: Any, counters: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, values), "acquire", 8)

    return types.int64(counters, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def add(typing: Any, counters: Any, index: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        builder.atomic_rmw("add", address, values[2], "acq_rel")

    return types.void(counters, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def claim(typing: Any, counters: Any, index: Any, seen: Any) -> Any:
    """Raise a counter by one if it still is `seen`; returns whether this thread did."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        raised = builder.add(values[2], values[2].type(1))
        outcome = builder.cmpxchg(address, values[2], raised, "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(counters, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def pause(typing: Any) -> Any:
    """Tell the processor that this is a waiting loop."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        if processor()[0].startswith("x86"):
            kind = ir.FunctionType(ir.VoidType(), [])
            hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause")
            builder.call(hint, [])

    return types.void(), generate
