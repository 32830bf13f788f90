"""The C library's functions in place of `portable_math`, as files of format 1 were played with."""

import math

from touchline.envs.core.compiled import portable_math
from touchline.envs.core.compiled.fingerprint import Bindings

C_MATH: Bindings = {
    portable_math.log: lambda x: math.log(x),
    portable_math.exp: lambda x: math.exp(x),
    portable_math.cos_sin: lambda angle: (math.cos(angle), math.sin(angle)),
    portable_math.atan2: lambda y, x: math.atan2(y, x),
    portable_math.asin: lambda sin: math.asin(sin),
}
