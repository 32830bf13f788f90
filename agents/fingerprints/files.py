"""The files that a result rests on: those that the user names, and those that their code reads."""

import ast
import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from touchline.agents.fingerprints.modules import in_library
from touchline.envs.core.compiled import cache_files

FILE = "the file "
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
    return {f"{FILE}{path!r}": digest for path in paths if (digest := _digest(path))}


def rehashed(part: str) -> str | None:
    """Today's hash of a file in a stored fingerprint."""
    with contextlib.suppress(SyntaxError, ValueError):
        return _digest(str(ast.literal_eval(part.removeprefix(FILE))))
    return None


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
    """Not code, a cache, a hidden file of settings, or a part of the system or of a library."""
    others: list[str | Path] = [*_SYSTEM, *_TOUCHLINE, *cache_files.folders()]
    return not (
        path.suffix in (".py", ".pyc")
        or any(part.startswith((".", "__pycache__")) for part in _short(path).parts)
        or any(map(path.is_relative_to, others))
        or in_library(path)
    )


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
