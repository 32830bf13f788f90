"""Elementary functions that give the same bits on every machine, for use in kernels.

C libraries differ in the last bit of these, whereas IEEE 754 fixes every bit of `+`, `-`, `*`, `/`
and `sqrt`. Each function moves its argument close to a known point, and sums a Taylor series there.
Stored games depend on every bit, so a test pins them.
"""

import decimal
import math
from decimal import Decimal
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from touchline.envs.core.compiled.jit import Array, inline_kernel, kernel


def _exact_atan(ratio: Decimal) -> Decimal:
    """By Euler's series, whose terms at least halve for a ratio of up to 1."""
    total, term, count = Decimal(0), ratio / (1 + ratio * ratio), 0
    shrink = ratio * term
    while total + term != total:
        total, count = total + term, count + 2
        term *= shrink * count / (count + 1)
    return total


def _split(value: Decimal, *places: int) -> tuple[float, ...]:
    """Floats that add up to `value`. All but the last are short, so they multiply exactly."""
    parts = []
    for place in places:
        parts.append(math.ldexp(round(value * 2**place), -place))
        value -= Decimal(parts[-1])
    return *parts, float(value)


def _log_row(centre: float) -> tuple[float, ...]:
    inverse = round(4096 / centre) / 4096
    return inverse, *_split(-Decimal(inverse).ln(), 40)


# Decimal arithmetic is done in software, so these constants are the same everywhere too.
with decimal.localcontext(decimal.Context(prec=42, traps=[])):
    _LN2 = _split(Decimal(2).ln(), 40)
    _EXP_STEP = _split(Decimal(2).ln() / 64, 40)
    _HALF_PI = _split(2 * _exact_atan(Decimal(1)), 32, 64)
    # 128 neighbourhoods from 0.75 to 1.5, each of as many floats. One has 1 as its centre.
    _LOGS = np.array([_log_row(max(0.75 + row / 256, 0.5 + row / 128)) for row in range(128)])
    _POWERS = np.array([_split((Decimal(2).ln() * row / 64).exp(), 52) for row in range(64)])
    _ANGLES = np.array([_split(_exact_atan(Decimal(row) / 16), 50) for row in range(17)])
    _RIGHT_ANGLE = _split(2 * _exact_atan(Decimal(1)), 50)

_LOG_START = 0x3FE7F00000000000  # the bits of the lowest float in the first neighbourhood
_EXP_STEPS_A_UNIT = 64 / sum(_LN2)
_EXP_LOWEST, _EXP_HIGHEST = -708.0, 709.0
# Adding one of these rounds a small number: to a whole one, or to 26 binary places.
_TO_WHOLE, _TO_26_PLACES = 1.5 * (1 << 52), 1.5 * (1 << 26)

_EXP_SERIES = np.array([1 / math.factorial(power) for power in range(2, 7)])
_SIN_SERIES = np.array([(-1) ** term / math.factorial(2 * term + 1) for term in range(1, 9)])
_COS_SERIES = np.array([(-1) ** term / math.factorial(2 * term) for term in range(2, 9)])
_ATAN_SERIES = np.array([(-1) ** term / (2 * term + 1) for term in range(1, 6)])


def _same_bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], context.get_value_type(signature.return_type))


@intrinsic  # type: ignore[untyped-decorator]
def _bits_of(typing: Any, number: Any) -> Any:
    return types.int64(types.float64), _same_bits


@intrinsic  # type: ignore[untyped-decorator]
def _float_of(typing: Any, bits: Any) -> Any:
    return types.float64(types.int64), _same_bits


@inline_kernel
def _polynomial(coefficients: Array, x: float) -> float:
    total = coefficients[len(coefficients) - 1]
    for power in range(len(coefficients) - 2, -1, -1):
        total = total * x + coefficients[power]
    return float(total)


@inline_kernel
def log(x: float) -> float:
    """The natural logarithm of a finite `x` of at least 2.3e-308."""
    bits = _bits_of(x)
    exponent, row = bits - _LOG_START >> 52, bits - _LOG_START >> 45 & 127
    mantissa, inverse = _float_of(bits - (exponent << 52)), _LOGS[row, 0]
    # In two parts, neither of which is rounded, `mantissa * inverse` is 1 + `rest`.
    head = mantissa + _TO_26_PLACES - _TO_26_PLACES
    high, low = head * inverse - 1.0, (mantissa - head) * inverse
    rest = high + low
    square = rest * rest
    # Paired terms keep the chain of dependent steps short: every flick waits for this.
    series = square * (rest * (1 / 3) - 1 / 2) + square * square * (
        (rest * (1 / 5) - 1 / 4) + square * (rest * (1 / 7) - 1 / 6)
    )
    large = exponent * _LN2[0] + _LOGS[row, 1] + high
    return float(large + (exponent * _LN2[1] + _LOGS[row, 2] + low + series))


@kernel
def exp(x: float) -> float:
    """The exponential function. It is 0 below -708, and infinite above 709."""
    if x < _EXP_LOWEST:
        return 0.0
    if x > _EXP_HIGHEST:
        return math.inf
    rounded = x * _EXP_STEPS_A_UNIT + _TO_WHOLE
    steps, count = rounded - _TO_WHOLE, _bits_of(rounded) - _bits_of(_TO_WHOLE)
    rest = x - steps * _EXP_STEP[0] - steps * _EXP_STEP[1]
    growth = rest + rest * rest * _polynomial(_EXP_SERIES, rest)
    high, low = _POWERS[count & 63, 0], _POWERS[count & 63, 1]
    return float((high + (low + high * growth)) * _float_of((count >> 6) + 1023 << 52))


@kernel
def cos_sin(angle: float) -> tuple[float, float]:
    """The cosine and the sine of an angle of up to 100,000 radians. Python can call it too."""
    quarters = int(angle * (2 / math.pi) + math.copysign(0.5, angle))
    near, correction = angle - quarters * _HALF_PI[0], quarters * _HALF_PI[1]
    rough = near - correction
    lost = near - rough - correction - quarters * _HALF_PI[2]
    rest = rough + lost
    lost -= rest - rough
    square = rest * rest
    half = 0.5 * square
    sin = rest + (rest * square * _polynomial(_SIN_SERIES, square) + lost * (1.0 - half))
    head = 1.0 - half
    tail = square * square * _polynomial(_COS_SERIES, square) - rest * lost
    cos = head + (1.0 - head - half + tail)
    if quarters & 1:
        cos, sin = -sin, cos
    return (-cos, -sin) if quarters & 2 else (cos, sin)


@kernel
def atan2(y: float, x: float) -> float:
    """The angle of the finite point (x, y), from -π to π."""
    steep = abs(y) > abs(x)
    shorter, longer = (abs(x), abs(y)) if steep else (abs(y), abs(x))
    ratio = shorter / longer if shorter != 0.0 else 0.0
    row = int(16.0 * ratio + 0.5) if ratio <= 1.0 else 0  # NaN must not choose a row
    rest = (ratio - row / 16) / (1.0 + ratio * (row / 16))
    square = rest * rest
    high = _ANGLES[row, 0]
    low = rest + (_ANGLES[row, 1] + rest * square * _polynomial(_ATAN_SERIES, square))
    if steep:
        high, low = _RIGHT_ANGLE[0] - high, _RIGHT_ANGLE[1] - low
    if math.copysign(1.0, x) < 0.0:
        high, low = 2.0 * _RIGHT_ANGLE[0] - high, 2.0 * _RIGHT_ANGLE[1] - low
    return math.copysign(high + low, y)


@kernel
def asin(sin: float) -> float:
    """The angle from -π/2 to π/2 that has this sine."""
    return atan2(sin, math.sqrt((1.0 - sin) * (1.0 + sin)))
