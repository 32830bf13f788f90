"""An agent that is given as a function: its code and all its data, as bytes and as a hash."""

import functools
import hashlib
import io
import pickle
import random
import re
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import cloudpickle
import numpy as np
from numba.extending import is_jitted

from touchline.agents.fingerprints.modules import module_fingerprint

_GENERATORS = np.random.Generator, np.random.RandomState, random.Random
_CACHED = type(functools.cache(print))
_SKIPPED = ("_abc_impl", "__dict__", "__doc__", "__firstlineno__", "__slotnames__")


class _Sender(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """Cloudpickle sends a cached function by name, which finds none from a script."""
        if isinstance(value, _CACHED) and not _is_importable(value):
            return _with_cache, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _with_cache(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def pickled(function: object) -> bytes:
    _Sender(content := io.BytesIO()).dump(function)
    return content.getvalue()


def _is_importable(value: Any) -> bool:
    return value.__module__ != "__main__" and "<" not in value.__qualname__


def _names_in(code: CodeType) -> list[str]:
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return [*code.co_names, *(name for one in inner for name in _names_in(one))]


class _Hasher(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles into a hash, without what differs between two runs of one program."""

    def __init__(self) -> None:
        self.hash, self.modules = hashlib.sha256(), set[str]()
        self.write = self.hash.update
        self._seen: dict[int, Any] = {}
        super().__init__(self, pickle.HIGHEST_PROTOCOL)

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:  # a pickle shows whether equal words are one object
            return sys.intern(value)
        if isinstance(value, _CACHED) or is_jitted(value):  # Numba's has a new id in each process
            return [value.__wrapped__]
        if isinstance(value, CodeType):  # without its file's name and its line numbers
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, set | frozenset):  # whose order changes with each process
            return sorted(re.sub(r" at 0x\w+", "", repr(one)) for one in value)
        if isinstance(value, TypeVar):  # which cloudpickle gives a random id
            return repr(value)
        if isinstance(value, _GENERATORS):  # which may be unseeded on purpose
            return "generator"
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, FunctionType | type):
            return self._defined(value)
        elif type(value).__module__ == "torch.storage":  # which pickles its address
            return np.asarray(_bytes_of(value))
        return None

    def _defined(self, value: Any) -> Any:
        """What lies at the top of a module is covered by that module's own fingerprint."""
        name = value.__qualname__
        if _is_importable(value):
            self.modules.add(value.__module__ or "")
            return value.__module__, name
        if id(value) in self._seen:
            return name
        self._seen[id(value)] = value
        if isinstance(value, type):
            return value.__bases__, [one for one in vars(value).items() if one[0] not in _SKIPPED]
        known = value.__globals__
        used = [known[name] for name in _names_in(value.__code__) if name in known]
        return value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used


def _bytes_of(storage: Any) -> Any:
    import torch

    return torch.empty(0, dtype=torch.uint8).set_(getattr(storage, "_untyped_storage", storage))


def function_fingerprint(function: object) -> dict[str, str]:
    hasher = _Hasher()
    hasher.dump(function)
    own = module_fingerprint((), hasher.modules - {"__main__"})
    return own | {"the function or its data": hasher.hash.hexdigest()}
