"""Entry points: the compiled functions that Python calls, cached under their fingerprints."""

import contextlib
import functools
import gc
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from types import FunctionType
from typing import Any, NamedTuple, TypeVar, cast

import numba

from touchline.envs.core.compiled import jit
from touchline.envs.core.compiled._numba.whole_program import jit_whole_program
from touchline.envs.core.compiled.cache_files import DiskCache
from touchline.envs.core.compiled.fingerprint import Bindings, Fingerprints
from touchline.envs.core.compiled.jit import Function
from touchline.envs.core.errors import OptionError


class Build(NamedTuple):
    """An entry point that is being compiled."""

    module: str
    label: str
    """The name of its game, or else of its module."""


Hook = TypeVar("Hook")
Display = Callable[[Build], AbstractContextManager[object]]
_displays: list[Display] = [contextlib.nullcontext]
_listeners: list[Callable[[], None]] = []
_durations: list[float] = []
_bound: dict[Callable[..., Any], Callable[..., Any]] = {}


@contextlib.contextmanager
def added_to(hooks: list[Hook], hook: Hook) -> Iterator[None]:
    hooks.append(hook)
    try:
        yield
    finally:
        hooks.remove(hook)


def on_compile(listener: Callable[[], None]) -> AbstractContextManager[None]:
    """Call `listener` before each entry point that has to be compiled rather than loaded."""
    return added_to(_listeners, listener)


def shown_by(display: Display) -> AbstractContextManager[None]:
    """Within the block, each entry point is compiled inside `display(build)`."""
    return added_to(_displays, display)


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and searching them for cycles frees few."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def compile_seconds() -> float:
    """The processor time that this process has spent on compiling."""
    return sum(_durations)


def compile_entry(function: Function, label: str, bindings: Bindings) -> Function:
    """A compiled, cached copy of `function`, in which stubs stand for the kernels of `bindings`."""
    if numba.config.DISABLE_JIT:
        raise OptionError("the games exist only as compiled code; unset NUMBA_DISABLE_JIT")
    program = Fingerprints(bindings)
    name, fingerprint = f"{function.__name__}.{label}", program.of(function)[:16]
    named = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    named.__qualname__ = f"{name}.{fingerprint}"  # its symbol, among those of other cache files

    @contextlib.contextmanager
    def compiling() -> Iterator[None]:
        for listener in _listeners:
            listener()
        began = time.thread_time()
        shown = _displays[-1](Build(function.__module__, label))
        with shown, _without_collecting(), jit.compiling(program):
            yield
        _durations.append(time.thread_time() - began)

    return cast(Function, jit_whole_program(named, DiskCache(name, fingerprint), compiling))


def entry(function: Function) -> Function:
    """Compile `function` for calls from Python. It may call any kernel, and no stub."""
    # Not before the first call, since it may use what its module defines further down.
    compiled = functools.cache(lambda: compile_entry(function, function.__module__, {}))
    return cast(Function, functools.wraps(function)(lambda *arguments: compiled()(*arguments)))


def bound(entry_point: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """The entry point for arguments of exactly the `examples`' types, which it does not check.

    Looking up the types of a dozen arrays takes longer than stepping a dozen games.
    """
    types = tuple(map(numba.typeof, examples))
    return cast(Callable[..., Any], cast(Any, entry_point).compile(types))


def bound_once(entry_point: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """`bound`, for an entry point whose arguments always have the same types.

    Working out a record's type takes as long as a network needs for a thousand moves.
    """
    if entry_point not in _bound:
        _bound[entry_point] = bound(entry_point, *examples)
    return _bound[entry_point]
