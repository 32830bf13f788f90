"""A hash of all that a function would compile to, wherever its parts are written.

It follows the names that the code uses, as the compiler does: to other kernels, to constants and
to record types. So it needs no list of files, and an edit elsewhere in a file does not change it.
"""

import hashlib
import inspect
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


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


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
        names = list(dict.fromkeys(_names(function.__code__)))
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        code = function.__code__
        if function.__doc__ is not None and code.co_consts[:1] == (function.__doc__,):
            code = code.replace(co_consts=(None, *code.co_consts[1:]))
        parts = [code, function.__defaults__, vars(function), cells]
        # Loading machine code imports the modules of its kernels, so their names count too.
        parts += [function.__module__, self.bindings.get(function)]
        # Any name may be an attribute of any module that the function uses, as in `bits.count`.
        modules = [cell for cell in cells if isinstance(cell, ModuleType)]
        spaces = [function.__globals__, *(vars(m) for m in modules if not _is_library(m.__name__))]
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
                return f"({','.join(map(self._describe, value))})"
            case set() | frozenset():
                return str(sorted(map(self._describe, value)))
            case dict():
                return self._describe(list(value.items()))
            case np.ndarray():
                return f"{value.dtype!r}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
            case CodeType():
                code = value.co_code, value.co_exceptiontable, value.co_argcount
                return self._describe((*code, value.co_consts, value.co_names))
            case ModuleType():
                return value.__name__
            case EnumType():
                return self._describe([(n, m.value) for n, m in value.__members__.items()])  # type: ignore[var-annotated]
            case type():
                return f"{value.__module__}.{value.__qualname__}{getattr(value, '_fields', '')}"
        value = inspect.unwrap(value) if callable(value) else value  # an intrinsic, or `njit`
        if isinstance(value, FunctionType):
            return value.__qualname__ if _is_library(value.__module__) else self.of(value)
        if _is_library(type(value).__module__):
            return re.sub(" at 0x[0-9a-fA-F]+", "", repr(value))
        return self._describe(vars(value)) if hasattr(value, "__dict__") else repr(value)
