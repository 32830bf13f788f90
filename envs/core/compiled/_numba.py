"""All that Touchline takes from numba's private parts. Look here when a numba release breaks it.

numba optimises each jitted function together with all that it calls, so a rulebook of small
functions costs depth times size. Here a kernel is only lowered, and LLVM sees the whole rulebook
once, in the entry point.
"""

import contextlib
from collections.abc import Callable
from typing import Any, Protocol

import numba
from numba import types
from numba.core import cgutils, compiler, ir, serialize
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.typed_passes import NopythonTypeInference

__all__ = ["cgutils", "jit_whole_program", "lower", "processor"]

# Kernels allocate nothing, so they need no reference counts; floats divide as in C.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def processor() -> tuple[str, str, str]:
    """The platform, the processor's name and its features, as code is compiled for them."""
    triple, name, features = cpu_target.target_context.codegen().magic_tuple()
    return triple, name, features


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


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def lower(function: Callable[..., Any], arguments: tuple[Any, ...], inline: bool) -> Any:
    """`function` as LLVM code that is neither optimised nor turned into machine code."""
    flags, context = compiler.Flags(), cpu_target.target_context
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": inline}
    cpu_target.options.parse_as_flags(flags, options)
    flags.no_compile = True
    library = _LinkOnlyLibrary(context.codegen(), function.__qualname__)
    typing = cpu_target.typing_context
    pipeline = _KernelCompiler(typing, context, library, arguments, None, flags, {})
    return pipeline.compile_extra(function)


class _WholeProgramLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        # Private kernels inline better, and cannot clash with a namesake from another cache file.
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
                function.name += ".private"
        super()._optimize_final_module()


class Store(Protocol):
    """Keeps machine code, by the types of its arguments."""

    def load(self, signature: str) -> bytes | None: ...

    def save(self, signature: str, code: bytes) -> None: ...


def _spelled_out(kind: Any) -> str:
    """numba's name for a named tuple omits its fields, whose order the machine code relies on."""
    if isinstance(kind, tuple | types.BaseTuple):
        return f"{getattr(kind, 'fields', '')}({', '.join(map(_spelled_out, kind))})"
    return str(kind)


class _StoreAsCache(NullCache):  # type: ignore[misc]
    def __init__(self, store: Store) -> None:
        self._store = store

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (code := self._store.load(_spelled_out(signature))) is None:
            return None
        # numba would first import all that it can compile, which is a third of a warm start.
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *serialize.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses that hold in this process alone
            self._store.save(_spelled_out(signature), serialize.dumps(result._reduce()))


def jit_whole_program(
    function: Callable[..., Any],
    store: Store,
    compiling: Callable[[], contextlib.AbstractContextManager[object]],
) -> Any:
    """A dispatcher that releases the GIL. What `store` lacks is compiled inside `compiling()`."""

    class Pipeline(compiler.Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Callable[..., Any]) -> Any:
            library = _WholeProgramLibrary(self.state.targetctx.codegen(), function.__qualname__)
            library.enable_object_caching()
            self.state.library = library
            with compiling():
                return super().compile_extra(function)

    dispatcher = numba.jit(nogil=True, pipeline_class=Pipeline, **_OPTIONS)(function)
    dispatcher._cache = _StoreAsCache(store)
    return dispatcher
