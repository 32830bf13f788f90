"""One pass of vector instructions that finds which bodies lie along a path."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from touchline.envs.core.compiled._numba import cgutils
from touchline.envs.core.compiled.memory import block
from touchline.envs.fito_football.physics.scene import MAX_BODIES

_AT_ONCE = 4  # in one vector for all bodies, LLVM runs out of registers and packs the bits slowly
_LANES, _WORD = ir.VectorType(ir.DoubleType(), _AT_ONCE), ir.IntType(64)


@intrinsic  # type: ignore[untyped-decorator]
def swept(typing: Any, xs: Any, ys: Any, radii: Any, ray: Any) -> Any:
    """The set of the circles that a circle may meet as it moves along a ray.

    `ray` is (x, y, ux, uy, length, radius). With `along` and `across` as a circle's offset from the
    ray's start, it is in the set if `0 < along < length + reach` and `|across| < reach`.
    numba's loops cannot gather comparisons into bits, hence the LLVM.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def column(index: int, first: int) -> Any:
            kind = signature.args[index]
            vector = ir.VectorType(context.get_data_type(kind.dtype), _AT_ONCE)
            start = builder.bitcast(
                block(context, builder, kind, values[index])[0], vector.as_pointer()
            )
            loaded = builder.load(builder.gep(start, [_WORD(first // _AT_ONCE)]), align=4)
            return loaded if vector == _LANES else builder.fpext(loaded, _LANES)

        def in_all_lanes(value: Any) -> Any:
            first = builder.insert_element(_LANES(None), value, ir.IntType(32)(0))
            zeros = ir.VectorType(ir.IntType(32), _AT_ONCE)(None)
            return builder.shuffle_vector(first, first, zeros)

        x, y, ux, uy, length, radius = map(in_all_lanes, cgutils.unpack_tuple(builder, values[3]))
        magnitude = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_LANES, [_LANES]), f"llvm.fabs.v{_AT_ONCE}f64"
        )
        found = _WORD(0)
        for first in range(0, MAX_BODIES, _AT_ONCE):
            dx, dy = builder.fsub(column(0, first), x), builder.fsub(column(1, first), y)
            reach = builder.fadd(column(2, first), radius)
            along = builder.fadd(builder.fmul(dx, ux), builder.fmul(dy, uy))
            across = builder.fsub(builder.fmul(dx, uy), builder.fmul(dy, ux))
            ahead = builder.fcmp_ordered(">", along, _LANES(None))
            within = builder.fcmp_ordered("<", along, builder.fadd(length, reach))
            beside = builder.fcmp_ordered("<", builder.call(magnitude, [across]), reach)
            flags = builder.bitcast(
                builder.and_(builder.and_(ahead, within), beside), ir.IntType(_AT_ONCE)
            )
            found = builder.or_(found, builder.shl(builder.zext(flags, _WORD), _WORD(first)))
        return found

    return types.int64(xs, ys, radii, types.UniTuple(types.float64, 6)), generate
