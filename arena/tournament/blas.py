"""BLAS on one thread, since the last bits of its sums depend on how they are shared out."""

import contextlib
import ctypes
import functools
import sys
import threading
from collections.abc import Iterator
from typing import Any

ONE_THREAD = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS")},
    "VECLIB_MAXIMUM_THREADS": "1",  # Apple's Accelerate
}
"""The environment that limits a new process."""
_ACCELERATE = "/System/Library/Frameworks/Accelerate.framework/Accelerate"
_SINGLE_THREADED = 1


@contextlib.contextmanager
def one_accelerate_thread() -> Iterator[None]:
    """threadpoolctl cannot limit Accelerate, which has a switch for each thread from macOS 15."""
    with contextlib.ExitStack() as restore:
        if sys.platform == "darwin":
            with contextlib.suppress(OSError, AttributeError):
                library = ctypes.CDLL(_ACCELERATE)
                restore.callback(library.BLASSetThreading, library.BLASGetThreading())
                library.BLASSetThreading(_SINGLE_THREADED)
        yield


class _SharedLimit:
    """The other libraries have one limit a process, which holds while any thread is inside."""

    _lock, _users = threading.Lock(), 0

    @functools.cached_property
    def _controller(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_shared_limit = _SharedLimit()


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    with _shared_limit, one_accelerate_thread():
        yield
