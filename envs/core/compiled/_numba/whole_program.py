"""An entry point: optimised as one program with all its kernels, and kept as machine code."""

import contextlib
from collections.abc import Callable
from typing import Any, Protocol

import numba
from numba import types
from numba.core import compiler, serialize
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.runtime import rtsys

from touchline.envs.core.compiled._numba import OPTIONS


class _WholeProgramLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """numba's own runs a first round of passes for the sake of reference counts."""
        # Private kernels inline better, and cannot clash with a namesake from another cache file.
        for function in self._final_module.functions:
            if function.linkage.name in ("linkonce_odr", "weak_odr"):
                function.linkage = "internal"
                function.name += ".private"
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)


class Store(Protocol):
    """Keeps machine code, by the types of its arguments."""

    def load(self, signature: str) -> bytes | None: ...

    def save(self, signature: str, code: bytes) -> None: ...


def spelled_out(kind: Any) -> str:
    """numba's name for a named tuple omits its fields, whose order the machine code relies on."""
    if isinstance(kind, tuple | types.BaseTuple):
        return f"{getattr(kind, 'fields', '')}({', '.join(map(spelled_out, kind))})"
    return str(kind)


class _StoreAsCache(NullCache):  # type: ignore[misc]
    def __init__(self, store: Store) -> None:
        self._store = store

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (code := self._store.load(spelled_out(signature))) is None:
            return None
        # numba would first import all that it can compile, which is a third of a warm start.
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *serialize.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses that hold in this process alone
            self._store.save(spelled_out(signature), serialize.dumps(result._reduce()))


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

    dispatcher = numba.jit(nogil=True, pipeline_class=Pipeline, **OPTIONS)(function)
    dispatcher._cache = _StoreAsCache(store)
    return dispatcher
