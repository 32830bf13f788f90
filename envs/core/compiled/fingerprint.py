"""A hash of all that a function would compile to, wherever its parts are written.

It follows the names that the code uses, as the compiler does: to other kernels, to constants and
to record types. So it needs no list of files, and an edit elsewhere in a file does not change it.
"""

import dis
import hashlib
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

Bindings = Mapping[Callable[..., Any], Callable[..., Any]]
"""The kernel that each stub stands for."""
_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy"}
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _globals_read(code: CodeType) -> Iterator[str]:
    """Without its attributes' names, or a script's own `seat` would count for `state.seat`.

    `dis.get_instructions` gives the same, and takes longer than all the rest of a fingerprint.
    """
    high = 0
    for operation, low in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        if operation == _LOAD_GLOBAL:
            yield code.co_names[(high | low) >> 1]
        high = (high | low) << 8 if operation == dis.EXTENDED_ARG else 0


class Fingerprints:
    """Of functions under one set of `bindings`. Each function is read once."""

    def __init__(self, bindings: Bindings) -> None:
        self.bindings = bindings
        self._known: dict[Any, str] = {}

    def of(self, function: Callable[..., Any]) -> str:
        if function not in self._known:
            self._known[function] = function.__qualname__  # for a helper that calls itself
            text = self._describe(self._parts(function))
            self._known[function] = hashlib.sha256(text.encode()).hexdigest()
        return self._known[function]

    def _parts(self, function: Any) -> list[Any]:
        codes = list(_with_inner(function.__code__))
        names = dict.fromkeys(name for code in codes for name in code.co_names)
        read = {name for code in codes for name in _globals_read(code)}
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        code = function.__code__
        if function.__doc__ is not None and code.co_consts[:1] == (function.__doc__,):
            code = code.replace(co_consts=(None, *code.co_consts[1:]))
        parts = [code, function.__defaults__, vars(function), cells]
        # Loading machine code imports the modules of its kernels, so their names count too.
        parts += [function.__module__, self.bindings.get(function)]
        # Any name may be an attribute of any module that the function uses, as in `bits.count`.
        modules = [cell for cell in cells if isinstance(cell, ModuleType)]
        spaces = [{name: function.__globals__[name] for name in read & function.__globals__.keys()}]
        spaces += [vars(module) for module in modules if not _is_library(module.__name__)]
        for space in spaces:
            for value in (space[name] for name in names if name in space):
                parts.append(value)
                if isinstance(value, ModuleType) and value not in modules:
                    modules.append(value)
                    spaces += [] if _is_library(value.__name__) else [vars(value)]
        return parts

    def _describe(self, value: Any) -> str:
        match value:
            case None | bool() | int() | float() | str() | bytes() | np.dtype():
                return repr(value)
            case tuple() | list():
                return f"{getattr(value, '_fields', '')}({','.join(map(self._describe, value))})"
            case set() | frozenset():
                return str(sorted(map(self._describe, value)))
            case dict():
                return self._describe(list(value.items()))
            case np.ndarray():
                return f"{value.dtype!r}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
            case CodeType():
                code = (
                    value.co_code,
                    value.co_exceptiontable,
                    value.co_varnames[: value.co_argcount],
                )
                return self._describe((*code, value.co_consts, value.co_names))
            case ModuleType():
                return value.__name__
            case EnumType():
                return self._describe([(n, m.value) for n, m in value.__members__.items()])  # type: ignore[var-annotated]
            case type():
                return f"{value.__module__}.{value.__qualname__}{getattr(value, '_fields', '')}"
            case FunctionType():
                return value.__qualname__ if _is_library(value.__module__) else self.of(value)
            case property():
                return self._describe(value.fget)
        if callable(value) and hasattr(value, "__wrapped__"):  # an intrinsic, or `njit`
            return self._describe((value.__wrapped__, getattr(value, "targetoptions", None)))
        if _is_library(type(value).__module__):
            return re.sub(" at 0x[0-9a-fA-F]+", "", repr(value))
        if not hasattr(value, "__dict__"):
            return repr(value)
        owners = (*reversed(type(value).__mro__), value)
        attributes = {name: one for owner in owners for name, one in vars(owner).items()}
        return self._describe([pair for pair in attributes.items() if pair[0][:2] != "__"])
