"""A Python process that runs calls for its parent, can be killed, and never outlives it.

docs/tournaments.md says why `multiprocessing`, loky and pebble will not do.
"""

import contextlib
import ctypes
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from typing import IO, Any

from touchline.envs.core.compiled.cache import on_compile

_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "BLIS")
_FIXED_HASHES = {"PYTHONHASHSEED": "0"}  # or a set of words has another order in each process
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as child; child.serve()"
_SET_PARENT_DEATH_SIGNAL = 1
_COMPILING, _RETURNED, _RAISED, _GONE = range(4)
_COMPILE_SECONDS = 600
_LAST_LOOK_SECONDS = 0.02


class DiedError(Exception):
    """The process ended before it answered."""

    def __init__(self, status: int) -> None:
        self.status = status

    def __str__(self) -> str:
        return f"exit status {self.status}" if self.status >= 0 else f"signal {-self.status}"

    @property
    def from_outside(self) -> bool:
        """Whether it was by a signal that people and schedulers send: HUP, INT, KILL or TERM."""
        return -self.status in (1, 2, 9, 15)


class LateError(Exception):
    """The process did not answer in time, and was killed."""


def _listen(stream: IO[bytes], deliver: Callable[[Any], None], at_end: Callable[[], None]) -> None:
    def listen() -> None:
        with stream, contextlib.suppress(Exception):  # a message may be cut anywhere
            while True:
                deliver(pickle.load(stream))
        at_end()

    threading.Thread(target=listen, daemon=True).start()


def _end(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() != owner:  # a fork's copy
        return
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)  # with whatever it has started
    process.wait()
    with contextlib.suppress(OSError):
        assert process.stdin is not None
        process.stdin.close()


class Child:
    """It serves the thread that made it, and on Linux ends with that thread."""

    def __init__(self) -> None:
        threads = {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD}
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | threads | _FIXED_HASHES,
            start_new_session=True,  # Ctrl-C is for the parent
        )
        self.kill = weakref.finalize(self, _end, self._process, os.getpid())
        answers = self._answers = queue.SimpleQueue[tuple[int, Any]]()
        assert self._process.stdout is not None
        _listen(self._process.stdout, answers.put, lambda: answers.put((_GONE, None)))

    def call(
        self, function: Callable[..., Any], *arguments: Any, seconds: float | None = None
    ) -> Any:
        """What `function` returns there. A call in which Touchline compiles gets more time."""
        if not self.kill.alive:
            raise DiedError(self._process.wait())
        assert self._process.stdin is not None
        request = pickle.dumps(pickle.dumps((function, arguments)))
        with contextlib.suppress(OSError, ValueError):  # its end is in the answers
            self._process.stdin.write(request)
            self._process.stdin.flush()
        kind, value = self._next(seconds)
        while kind == _COMPILING:
            kind, value = self._next(seconds and seconds + _COMPILE_SECONDS)
        if kind == _GONE:
            self.kill()
            raise DiedError(self._process.wait())
        if kind == _RAISED:
            raise value
        return value

    def _next(self, seconds: float | None) -> tuple[int, Any]:
        # The second look is for an answer that came while this process was suspended.
        for patience in (seconds, _LAST_LOOK_SECONDS):
            with contextlib.suppress(queue.Empty):
                return self._answers.get(timeout=patience)
        self.kill()
        raise LateError


def serve() -> None:
    """The child's life."""
    if sys.platform == "linux":  # this works even while compiled code holds the GIL
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    requests, incoming, outgoing = queue.SimpleQueue[bytes](), os.dup(0), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what an agent prints must reach neither the parent's pipe nor its JSON
    sys.stdout = sys.stderr
    _listen(os.fdopen(incoming, "rb"), requests.put, lambda: os._exit(0))

    def answer(kind: int, value: Any = None) -> None:
        try:
            outgoing.write(pickle.dumps((kind, value)))
            outgoing.flush()
        except OSError:
            os._exit(0)

    with on_compile(lambda: answer(_COMPILING)):
        while True:
            try:
                function, arguments = pickle.loads(requests.get())
                answer(_RETURNED, function(*arguments))
            except Exception as failure:
                answer(_RAISED, failure)
