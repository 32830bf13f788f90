"""A change of coordinates in vector instructions; LLVM leaves loops this short scalar."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from touchline.envs.core.compiled._numba import cgutils
from touchline.envs.core.compiled.memory import block

_LANES = 4
_INDEX = ir.IntType(32)


@intrinsic  # type: ignore[untyped-decorator]
def project(typing: Any, target: Any, xs: Any, ys: Any, first: Any, weights: Any) -> Any:
    """Fill a float32 field: `target[i] = a * xs[first + i] + b * ys[first + i] + c`.

    `weights` is (a, b, c). `xs` and `ys` are of one float type, and are indexed as if flat.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        item = context.get_data_type(xs.dtype)
        wide, narrow = ir.VectorType(item, _LANES), ir.VectorType(ir.FloatType(), _LANES)

        def run_at(argument: int, vector: Any, index: Any) -> Any:
            start, _ = block(context, builder, signature.args[argument], values[argument])
            items = builder.bitcast(start, vector.element.as_pointer())
            return builder.bitcast(builder.gep(items, [index]), vector.as_pointer())

        def in_all_lanes(value: Any) -> Any:
            value = context.cast(builder, value, types.float64, xs.dtype)
            one = builder.insert_element(wide(None), value, _INDEX(0))
            return builder.shuffle_vector(one, one, ir.VectorType(_INDEX, _LANES)(None))

        a, b, c = map(in_all_lanes, cgutils.unpack_tuple(builder, values[4]))
        # Only whole vectors compile well, so the last one overlaps the one before.
        for start in [*range(0, target.nitems - _LANES, _LANES), target.nitems - _LANES]:
            index = builder.add(values[3], values[3].type(start))
            x, y = (builder.load(run_at(source, wide, index), align=4) for source in (1, 2))
            total = builder.fadd(builder.fadd(builder.fmul(a, x), builder.fmul(b, y)), c)
            result = total if wide == narrow else builder.fptrunc(total, narrow)
            builder.store(result, run_at(0, narrow, _INDEX(start)), align=4)

    return types.void(target, xs, ys, types.int64, types.UniTuple(types.float64, 3)), generate
