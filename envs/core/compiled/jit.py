"""`kernel`: functions that compile into whichever entry point calls them.

numba optimises each jitted function together with all that it calls, and generates machine code
for each, so a rulebook of small functions costs depth times size. A kernel is only lowered; LLVM
sees the whole rulebook once, in the entry point (see `cache`).
"""

import functools
import inspect
from collections.abc import Callable
from enum import EnumType, IntEnum
from typing import Any, TypeAlias, TypeVar

from numba import types
from numba.core import compiler, ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import cpu_target
from numba.core.typed_passes import NopythonTypeInference
from numba.extending import lower_builtin, type_callable, typeof_impl

Record: TypeAlias = Any
"""A NumPy structured record, whose fields a type checker cannot know."""
Array: TypeAlias = Any
"""An array as compiled code sees it, often a field of a record."""
Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts; floats divide as in C.
OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class Constants:
    """An object whose attributes kernels read as compile-time constants."""


class _CodeType(EnumType):
    pass


class Code(IntEnum, metaclass=_CodeType):
    """An `IntEnum` whose members are plain integers in a kernel, fit for indices and shifts."""


typeof_impl.register(Code, lambda member, context: types.int64)
typeof_impl.register(_CodeType, lambda enum, context: types.Module(enum))
typeof_impl.register(Constants, lambda constants, context: types.Module(constants))


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _IndexAsInC(FunctionPass):  # type: ignore[misc]
    """Drop the test for a negative index at every access, which is a tenth of a step's time."""

    _name = "touchline_index_as_in_c"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class _KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_IndexAsInC, NopythonTypeInference)
        passes.finalize()
        return [passes]


def _widened(argument: Any) -> Any:
    """One version of a kernel serves all literals and all narrow integers."""
    argument = types.unliteral(argument)
    narrow = isinstance(argument, types.Integer) and argument.bitwidth < 64
    return types.int64 if narrow else argument


@functools.cache
def _lowered(function: Callable[..., Any], arguments: tuple[Any, ...], inline: bool) -> Any:
    flags = compiler.Flags()
    options = {**OPTIONS, "no_cpython_wrapper": True, "forceinline": inline}
    cpu_target.options.parse_as_flags(flags, options)
    flags.no_compile = True
    context = cpu_target.target_context
    library = _LinkOnlyLibrary(context.codegen(), function.__qualname__)
    typing = cpu_target.typing_context
    return _KernelCompiler(typing, context, library, arguments, None, flags, {}).compile_extra(
        function
    )


def dispatch(
    stub: Callable[..., Any], choose: Callable[..., Callable[..., Any]], inline: bool = False
) -> None:
    """Compile a call to `stub` as a call to the function that `choose(*argument_types)` gives."""

    def lowered(arguments: tuple[Any, ...]) -> Any:
        return _lowered(choose(*arguments), tuple(map(_widened, arguments)), inline)

    def make_typer(context: Any) -> Callable[..., Any]:
        def typer(*arguments: Any, **keywords: Any) -> Any:
            return lowered(signature.bind(*arguments, **keywords).args).signature

        typer.__signature__ = signature  # type: ignore[attr-defined]
        return typer

    def call(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
        result = lowered(called.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, result.signature, arguments)

    signature = inspect.signature(stub)
    type_callable(stub)(make_typer)
    lower_builtin(stub, types.VarArg(types.Any))(call)


def kernel(function: Function) -> Function:
    """Make `function` callable from compiled code.

    It may not allocate, recurse or have defaults, and a negative index does not count from the end.
    """
    dispatch(function, lambda *arguments: function)
    return function


def inline_kernel(function: Function) -> Function:
    """A `kernel` that is always inlined, for where a profile shows the call itself to cost."""
    dispatch(function, lambda *arguments: function, inline=True)
    return function
