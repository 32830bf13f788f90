"""Machine code on disk: one file for each program, processor and set of argument types.

A file's name says all that it was compiled from and for, and it is written whole under that name.
So any number of processes and kinds of machine can share a folder, with no index and no lock.
"""

import contextlib
import functools
import hashlib
import os
import sys
import tempfile
import time
import uuid
from pathlib import Path

import llvmlite
import numba
import numpy as np
import platformdirs

from touchline.envs.core.compiled._numba import processor

_HERE = Path(__file__).parent
_CHECKSUM_BYTES = 32
_KEEP_SECONDS = 7 * 24 * 3600  # two installs that share a folder must not keep evicting each other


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

    def _folders(self) -> list[Path]:
        return [folder / self._subfolder for folder in folders()]

    def _file_name(self, signature: str) -> str:
        variant = hashlib.sha256(f"{_compiler()}{signature}".encode()).hexdigest()[:16]
        return f"{self._prefix}{variant}.nbc"

    def _checksum(self, signature: str, code: bytes) -> bytes:
        return hashlib.sha256(self._file_name(signature).encode() + code).digest()

    def load(self, signature: str) -> bytes | None:
        for folder in self._folders():
            with contextlib.suppress(OSError):
                content = (folder / self._file_name(signature)).read_bytes()
                checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                if checksum == self._checksum(signature, code):
                    return code
        return None

    def save(self, signature: str, code: bytes) -> None:
        for folder in self._folders():
            draft = folder / f"{self._name}-{uuid.uuid4().hex}.part"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(self._checksum(signature, code) + code)
                draft.replace(folder / self._file_name(signature))
            except OSError:
                with contextlib.suppress(OSError):
                    draft.unlink()
            else:
                self._remove_outdated(folder)
                return

    def _remove_outdated(self, folder: Path) -> None:
        with contextlib.suppress(OSError):
            for file in os.scandir(folder):
                is_own = file.name.startswith(f"{self._name}-")
                outdated = is_own and not file.name.startswith(self._prefix)
                if outdated and time.time() - file.stat().st_mtime > _KEEP_SECONDS:
                    os.unlink(file)
