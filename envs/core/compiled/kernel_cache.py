"""Each kernel is lowered once, for all the entry points and all the processes that call it."""

import contextlib
import hashlib
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from numba import types

from touchline.envs.core.compiled._numba.linking import KernelCode
from touchline.envs.core.compiled._numba.lowering import lower
from touchline.envs.core.compiled._numba.whole_program import spelled_out
from touchline.envs.core.compiled.cache_files import DiskCache

_DATA = (types.Number, types.Boolean, types.Record, types.Array, types.NoneType)


class _Key(NamedTuple):
    module: str
    fingerprint: str
    variant: str
    """Stands for the types of its arguments."""

    @property
    def files(self) -> DiskCache:
        return DiskCache("kernel", self.fingerprint, f"kernels/{self.module}")


_by_call: dict[tuple[Any, ...], KernelCode] = {}
_by_key: dict[_Key, KernelCode] = {}
_keys: dict[KernelCode, _Key] = {}
_lock_folders: list[Path] = []


def take_turns_in(folder: Path) -> None:
    """From now on, wait for a kernel that another process with this folder is lowering."""
    _lock_folders.append(folder)


@contextlib.contextmanager
def _claimed(symbol: str) -> Iterator[None]:
    """Kernels do not recurse, so no two processes can wait for each other."""
    with contextlib.ExitStack() as held:
        for folder in _lock_folders:
            from filelock import FileLock  # slow to import, and only those processes need it

            held.enter_context(FileLock(folder / symbol).acquire(poll_interval=0.01))
        yield


def _is_data(kind: Any) -> bool:
    """Whether its name says all about it. That of a function or a module does not."""
    if isinstance(kind, tuple | types.BaseTuple):
        return all(map(_is_data, kind))
    return isinstance(kind, _DATA)


def code_of(
    function: Callable[..., Any], fingerprint: str, arguments: tuple[Any, ...], inline: bool
) -> KernelCode:
    if (call := (function, fingerprint, arguments, inline)) not in _by_call:
        _by_call[call] = _load_or_lower(*call)
    return _by_call[call]


def _load_or_lower(
    function: Callable[..., Any], fingerprint: str, arguments: tuple[Any, ...], inline: bool
) -> KernelCode:
    named = _is_data(arguments)
    described = spelled_out(arguments) if named else [kind._code for kind in arguments]
    variant = hashlib.sha256(f"{described}{inline}".encode()).hexdigest()[:16]
    key = _Key(function.__module__, fingerprint[:16], variant)
    symbol = f"{function.__name__}.{key.fingerprint}.{variant}"
    with _claimed(f"{key.fingerprint}.{variant}"):
        if named and (code := _load(key)) is not None:
            return code
        code = lower(function, arguments, inline, symbol)
        code.portable &= named and _is_data(code.result)
        _by_key[key], _keys[code] = code, key
        if code.portable:
            stored = code.symbol, arguments, code.result, code.bitcode
            key.files.save(variant, pickle.dumps((stored, [_keys[one] for one in code.callees])))
    return code


def _load(key: _Key) -> KernelCode | None:
    """Nothing if its file is missing, or that of any kernel that it calls."""
    if key not in _by_key and (content := key.files.load(key.variant)) is not None:
        (symbol, arguments, result, bitcode), called = pickle.loads(content)
        callees = [code for one in called if (code := _load(one)) is not None]
        if len(callees) == len(called):
            _by_key[key] = KernelCode(symbol, arguments, result, bitcode, tuple(callees))
            _keys[_by_key[key]] = key
    return _by_key.get(key)
