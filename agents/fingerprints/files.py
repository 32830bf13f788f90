"""The files that a result rests on: those that the user names, and those that their code reads."""

import ast
import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from touchline.agents.fingerprints.modules import in_library
from touchline.envs.core.compiled import cache_files

_FILE = "the file "
_CODE = (".py", ".pyc", ".nbi", ".nbc")
_WEIGHTS = (".bin", ".ckpt", ".npy", ".npz", ".onnx", ".pt", ".pth", ".safetensors", ".zip")
_SYSTEM = ("/dev", "/etc", "/proc", "/run", "/sys", "/usr/lib", "/usr/share")
_TOUCHLINE = Path(__file__).parents[1], Path(cache_files.__file__).parents[2]
_watching: ContextVar["Access | None"] = ContextVar("watching", default=None)


def _digest(path: str) -> str | None:
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def file_fingerprint(paths: Iterable[str]) -> dict[str, str]:
    """Of those that exist."""
    return {f"{_FILE}{path!r}": digest for path in paths if (digest := _digest(path))}


def _path_in(part: str) -> str:
    """Empty for a part that is no file."""
    with contextlib.suppress(SyntaxError, ValueError):
        return str(ast.literal_eval(part.removeprefix(_FILE)))
    return ""


def holds_file(part: str, digest: str, new: Mapping[str, str]) -> bool:
    """Whether a file is the same among the `new` parts, if it has moved, or else where it lay."""
    if not (path := _path_in(part)):
        return False
    moved = [new[other] for other in new if Path(_path_in(other)).name == Path(path).name]
    return digest in moved if moved else digest == _digest(path)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.rename") or (access := _watching.get()) is None:
        return
    writes = event == "os.rename" or arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if not isinstance(path := arguments[event == "os.rename"], int):
        (access.written if writes else access.read).add(os.path.abspath(os.fsdecode(path)))


@functools.cache
def _listen() -> None:
    sys.addaudithook(_note)  # Python offers no way to remove it


def _is_data(path: Path) -> bool:
    """Weights may lie anywhere. Other data is not hidden, as settings are, nor a library's."""
    ours: list[str | Path] = [*_TOUCHLINE, *cache_files.folders()]
    if path.suffix in _CODE or any(map(path.is_relative_to, ours)):
        return False
    is_hidden = any(part.startswith((".", "__pycache__")) for part in _short(path).parts)
    is_installed = any(map(path.is_relative_to, _SYSTEM)) or in_library(path)
    return path.suffix in _WEIGHTS or not (is_hidden or is_installed)


def _short(path: Path) -> Path:
    """From the working folder if it lies there, so that the whole folder can be moved."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


class Access:
    """What a user's code has opened, such as its weights."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.written: set[str] = set()

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        _listen()
        token = _watching.set(self)
        try:
            yield
        finally:
            _watching.reset(token)

    def fingerprint(self) -> dict[str, str]:
        """Of the files that it only read. One that it also writes is its own log or cache."""
        paths = [Path(path) for path in sorted(self.read - self.written)]
        return file_fingerprint(str(_short(path)) for path in paths if _is_data(path))
