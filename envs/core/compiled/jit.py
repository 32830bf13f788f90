"""Kernels, which compile into whichever entry point calls them; and stubs, which stand for one."""

import contextlib
import inspect
from collections.abc import Callable, Iterator
from enum import EnumType, IntEnum
from typing import Any, TypeAlias, TypeVar

from numba import types
from numba.extending import lower_builtin, type_callable, typeof_impl

from touchline.envs.core.compiled._numba.linking import KernelCode
from touchline.envs.core.compiled.fingerprint import Fingerprints
from touchline.envs.core.compiled.kernel_cache import code_of

Record: TypeAlias = Any
"""A NumPy structured record, whose fields a type checker cannot know."""
State: TypeAlias = Any
"""The record that holds one game in progress."""
Array: TypeAlias = Any
"""An array as compiled code sees it, often a field of a record."""
Function = TypeVar("Function", bound=Callable[..., Any])

_programs = [Fingerprints({})]
"""The last is of the entry point that is being compiled. numba compiles one at a time."""


class SetOnce:
    """Its attributes size the arrays that kernels trust, so they cannot be replaced."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self) or hasattr(type(self), name):
            raise AttributeError(f"{name} cannot be changed; make a new {type(self).__name__}")
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{name} cannot be deleted")


class Constants(SetOnce):
    """An object whose attributes kernels read as compile-time constants."""


class _CodeType(EnumType):
    pass


class Code(IntEnum, metaclass=_CodeType):
    """An `IntEnum` whose members are plain integers in a kernel, fit for indices and shifts."""


typeof_impl.register(Code, lambda member, context: types.int64)
typeof_impl.register(_CodeType, lambda enum, context: types.Module(enum))
typeof_impl.register(Constants, lambda constants, context: types.Module(constants))


@contextlib.contextmanager
def compiling(program: Fingerprints) -> Iterator[None]:
    """Within the block, stubs stand for the kernels of `program.bindings`."""
    _programs.append(program)
    try:
        yield
    finally:
        _programs.pop()


def _widened(argument: Any) -> Any:
    """One version of a kernel serves all literals and all narrow integers."""
    argument = types.unliteral(argument)
    narrow = isinstance(argument, types.Integer) and argument.bitwidth < 64
    return types.int64 if narrow else argument


def _register(called: Function, inline: bool, is_stub: bool = False) -> Function:
    def lowered(arguments: tuple[Any, ...]) -> KernelCode:
        program, arguments = _programs[-1], tuple(map(_widened, arguments))
        if is_stub and called not in program.bindings:
            raise TypeError(f"{called.__name__} needs an entry point that is compiled for a game")
        function = program.bindings.get(called, called)
        return code_of(function, program.of(function), arguments, inline)

    def make_typer(context: Any) -> Callable[..., Any]:
        def typer(*arguments: Any, **keywords: Any) -> Any:
            return lowered(signature.bind(*arguments, **keywords).args).signature

        typer.__signature__ = signature  # type: ignore[attr-defined]
        return typer

    def call(context: Any, builder: Any, typed: Any, arguments: Any) -> Any:
        return lowered(typed.args).call(context, builder, arguments)

    signature = inspect.signature(called)
    vars(called)["inline"] = inline  # for its fingerprint
    type_callable(called)(make_typer)
    lower_builtin(called, types.VarArg(types.Any))(call)
    return called


def kernel(function: Function) -> Function:
    """Make `function` callable from compiled code.

    It may not allocate, recurse or have defaults, and a negative index does not count from the end.
    """
    return _register(function, inline=False)


def inline_kernel(function: Function) -> Function:
    """A `kernel` that is always inlined, for where a profile shows the call itself to cost."""
    return _register(function, inline=True)


def stub(function: Function) -> Function:
    """A name through which generic code calls a game's kernel. Each entry point binds it anew.

    A jitted function passed as an argument would never hit the cache.
    """
    return _register(function, inline=False, is_stub=True)


def inline_stub(function: Function) -> Function:
    return _register(function, inline=True, is_stub=True)
