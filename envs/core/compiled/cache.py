"""Entry points: the compiled functions that Python calls, and their cache on disk.

numba's own key covers only the file of the cached function, and would miss a change to the rules.
Here the key is a hash of all the sources that can reach the machine code.
"""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba
from numba.core import compiler
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.runtime import rtsys

from touchline.envs.core.compiled.jit import OPTIONS, Function

_listeners: list[Callable[[], None]] = []


@contextlib.contextmanager
def on_compile(listener: Callable[[], None]) -> Iterator[None]:
    """Call `listener` before each entry point that has to be compiled rather than loaded."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@functools.cache
def source_hash(folder: Path) -> str:
    """A digest of the Python files in and below `folder`, and of the shared compiled code."""
    digest = hashlib.sha256()
    for root in (Path(__file__).parent, folder):
        for path in sorted(root.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def folder_of(function: Callable[..., Any]) -> Path:
    return Path(inspect.getfile(function)).parent


class _WholeProgramLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        # Private kernels inline better, and cannot clash with a namesake from another cache file.
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
                function.name += ".private"
        super()._optimize_final_module()


class _EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        for listener in _listeners:
            listener()
        library = _WholeProgramLibrary(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        return super().compile_extra(function)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A damaged file or a full disk costs a compile, never the run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it can compile, which is a third of a warm start.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, result)
            stem, digest = self._py_func.__qualname__.rsplit("_", 1)
            for path in Path(self.cache_path).glob(f"*.{stem}_{'?' * len(digest)}-*.nb[ic]"):
                if digest not in path.name:
                    path.unlink()


def compile_entry(function: Function, label: str, digest: str) -> Function:
    """A compiled, cached copy of `function` that releases the GIL.

    Label and digest go into the name, so that each game has cache files of its own: numba's index
    is not safe when processes add different versions of one function at once.
    """
    named = FunctionType(function.__code__, function.__globals__, function.__name__)
    checks = "checked" if numba.config.BOUNDSCHECK else "fast"
    named.__qualname__ = f"{function.__name__}_{label}_{checks}_{digest}"
    named.__doc__ = function.__doc__
    dispatcher = numba.jit(nogil=True, pipeline_class=_EntryCompiler, **OPTIONS)(named)
    with contextlib.suppress(RuntimeError):  # no writable folder: run uncached
        dispatcher._cache = _ForgivingCache(named)
    return cast(Function, dispatcher)


def bound(entry_point: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """The entry point for arguments of exactly the `examples`' types, which it does not check.

    Looking up the types of a dozen arrays takes longer than stepping a dozen games.
    """
    compiled: Callable[..., Any] = cast(Any, entry_point).compile(
        tuple(map(numba.typeof, examples))
    )
    return compiled


def entry(function: Function) -> Function:
    """Compile `function` for calls from Python, with one set of argument types.

    It may use kernels from its own folder, from below it, and from this one.
    """
    return compile_entry(function, "entry", source_hash(folder_of(function)))
