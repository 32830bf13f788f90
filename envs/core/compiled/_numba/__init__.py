"""All that Touchline takes from numba's private parts. Look here when a numba release breaks it.

numba optimises each jitted function together with all that it calls, so a rulebook of small
functions costs depth times size. Here a kernel is only lowered, and LLVM sees the whole rulebook
once, in the entry point.
"""

from numba.core import cgutils
from numba.core.registry import cpu_target

__all__ = ["OPTIONS", "cgutils", "load_compiler", "processor"]

# Kernels allocate nothing, so they need no reference counts; floats divide as in C.
OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def processor() -> tuple[str, str, str]:
    """The platform, the processor's name and its features, as code is compiled for them."""
    triple, name, features = cpu_target.target_context.codegen().magic_tuple()
    return triple, name, features


def load_compiler() -> None:
    """Import all that numba can compile, which it otherwise does at the first compile."""
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
