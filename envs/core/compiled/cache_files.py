"""Machine code on disk: one file for each program, processor and set of argument types.

A file's name says all that it was compiled from and for, and it is written whole under that name.
So any number of processes and kinds of machine can share a folder, with no index and no lock.
"""

import contextlib
import functools
import hashlib
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import llvmlite
import numba
import numpy as np
import platformdirs

from touchline.envs.core.compiled._numba import processor
from touchline.envs.core.support.files import MEGABYTE

_HERE = Path(__file__).parent
_CHECKSUM_BYTES = 32
_MAX_BYTES = 500 * MEGABYTE
_KEEP_SECONDS = 7 * 24 * 3600  # installs that share a full folder must not keep evicting each other
_DRAFT_SECONDS = 3600
_watchers: list[list[str]] = []


def folders() -> list[Path]:
    """Code is read from any of them, and written to the first that takes it."""
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "touchline")]
    return [_HERE / "__pycache__", platformdirs.user_cache_path("touchline")]


def writable_folder() -> Path | None:
    for folder in folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


@contextlib.contextmanager
def failed_saves() -> Iterator[list[str]]:
    """Yields where and why code could not be stored within the block, so far."""
    _watchers.append([])
    try:
        yield _watchers[-1]
    finally:
        _watchers.pop()


@functools.cache  # once a process, as it looks at every file
def _trim(folder: Path) -> None:
    """Remove abandoned drafts and, from a cache over its limit, the longest idle code.

    Neither age nor name says that code is outdated: one driver has a fingerprint for each set of
    kernels that it is bound to, and other installs may share the folder.
    """
    stored, now = [], time.time()
    for path in (*folder.rglob("*-*.nbc"), *folder.rglob("*-*.part")):
        with contextlib.suppress(OSError):
            facts = path.stat()
            if path.suffix == ".nbc":
                stored.append((max(facts.st_atime, facts.st_mtime), facts.st_size, path))
            elif now - facts.st_mtime > _DRAFT_SECONDS:
                path.unlink()
    excess = sum(size for _, size, _ in stored) - _MAX_BYTES
    for used, size, path in sorted(stored):
        if excess <= 0 or now - used < _KEEP_SECONDS:
            return
        with contextlib.suppress(OSError):
            path.unlink()
            excess -= size


@functools.cache
def _compiler() -> str:
    sources = *sorted(_HERE.glob("_numba/*.py")), _HERE / "jit.py", _HERE / "kernel_cache.py"
    own = [path.read_bytes() for path in sources]
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    settings = numba.config.BOUNDSCHECK, int(numba.config.OPT), numba.config.DEBUGINFO_DEFAULT
    return hashlib.sha256(repr((own, versions, settings, processor())).encode()).hexdigest()


class DiskCache:
    """One function's files. A damaged file or a full disk costs a compile, never the run."""

    def __init__(self, name: str, fingerprint: str, subfolder: str = "") -> None:
        self._name, self._prefix, self._subfolder = name, f"{name}-{fingerprint}-", subfolder

    def _file_name(self, signature: str) -> str:
        variant = hashlib.sha256(f"{_compiler()}{signature}".encode()).hexdigest()[:16]
        return f"{self._prefix}{variant}.nbc"

    def _checksum(self, signature: str, code: bytes) -> bytes:
        return hashlib.sha256(self._file_name(signature).encode() + code).digest()

    def load(self, signature: str) -> bytes | None:
        for folder in folders():
            with contextlib.suppress(OSError):
                content = (folder / self._subfolder / self._file_name(signature)).read_bytes()
                checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                if checksum == self._checksum(signature, code):
                    return code
        return None

    def save(self, signature: str, code: bytes) -> None:
        causes = []
        for root in folders():
            folder = root / self._subfolder
            draft = folder / f"{self._name}-{uuid.uuid4().hex}.part"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(self._checksum(signature, code) + code)
                draft.replace(folder / self._file_name(signature))
            except OSError as failure:
                causes.append(f"{str(root)!r} ({failure.strerror or failure})")
                with contextlib.suppress(OSError):
                    draft.unlink()
            else:
                with contextlib.suppress(OSError):
                    _trim(root)
                return
        for failures in _watchers:
            failures.append(" or ".join(causes))
