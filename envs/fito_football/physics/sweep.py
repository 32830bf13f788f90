"""One pass of vector instructions that finds which bodies lie along a path."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from touchline.envs.core.compiled._numba import cgutils
from touchline.envs.core.compiled.memory import block
from touchline.envs.fito_football.physics.scene import MAX_BODIES

_LANES = ir.VectorType(ir.DoubleType(), MAX_BODIES)


@intrinsic  # type: ignore[untyped-decorator]
def swept(typing: Any, xs: Any, ys: Any, radii: Any, ray: Any) -> Any:
    """The set of the circles that a circle may meet as it moves along a ray.

    `ray` is (x, y, ux, uy, length, radius). With `along` and `across` as a circle's offset from the
    ray's start, it is in the set if `0 < along < length + reach` and `|across| < reach`.
    numba's loops cannot gather comparisons into bits, hence the LLVM.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def column(index: int) -> Any:
            kind = signature.args[index]
            vector = ir.VectorType(context.get_data_type(kind.dtype), MAX_BODIES)
            address, _ = block(context, builder, kind, values[index])
            loaded = builder.load(builder.bitcast(address, vector.as_pointer()), align=4)
            return loaded if vector == _LANES else builder.fpext(loaded, _LANES)

        def in_all_lanes(value: Any) -> Any:
            first = builder.insert_element(_LANES(None), value, ir.IntType(32)(0))
            zeros = ir.VectorType(ir.IntType(32), MAX_BODIES)(None)
            return builder.shuffle_vector(first, first, zeros)

        x, y, ux, uy, length, radius = map(in_all_lanes, cgutils.unpack_tuple(builder, values[3]))
        dx, dy = builder.fsub(column(0), x), builder.fsub(column(1), y)
        reach = builder.fadd(column(2), radius)
        along = builder.fadd(builder.fmul(dx, ux), builder.fmul(dy, uy))
        across = builder.fsub(builder.fmul(dx, uy), builder.fmul(dy, ux))
        magnitude = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_LANES, [_LANES]), f"llvm.fabs.v{MAX_BODIES}f64"
        )
        ahead = builder.fcmp_ordered(">", along, _LANES(None))
        within = builder.fcmp_ordered("<", along, builder.fadd(length, reach))
        beside = builder.fcmp_ordered("<", builder.call(magnitude, [across]), reach)
        found = builder.and_(builder.and_(ahead, within), beside)
        return builder.zext(builder.bitcast(found, ir.IntType(MAX_BODIES)), ir.IntType(64))

    return types.int64(xs, ys, radii, types.UniTuple(types.float64, 6)), generate
