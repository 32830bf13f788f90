"""A Python process that runs calls for its parent, can be killed, and never outlives it.

docs/reference/architecture.md says why `multiprocessing`, loky and pebble will not do.
"""

import contextlib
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

from touchline.arena.tournament.blas import ONE_THREAD
from touchline.arena.tournament.execution import supervisor
from touchline.envs.core.compiled.cache import on_compile

_FIXED_HASHES = {"PYTHONHASHSEED": "0"}  # or a set of words has another order in each process
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as child; child.serve()"
_SUPERVISE = (
    "import runpy, sys; sys.path[:] = sys.argv[4:]; runpy.run_path(sys.argv[1], None, '__main__')"
)
_OUTSIDE_SIGNALS = (1, 2, 9, 15)
"""HUP, INT, KILL and TERM, which people and schedulers send."""
_OUTSIDE_ON_WINDOWS = (*_OUTSIDE_SIGNALS, 0xFFFFFFFF, 0xC000013A, 0x40010004)
"""A killer chooses the status: 1 from taskkill, a signal's number from Python and -1 from
PowerShell. The last two are for a closed console and a log-off."""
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
        """Whether it looks like a kill, and not like a crash."""
        if sys.platform == "win32":
            return self.status in _OUTSIDE_ON_WINDOWS
        return -self.status in _OUTSIDE_SIGNALS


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
    supervisor.kill_descendants(process.pid)
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)  # with any orphans in its group
    process.wait()
    with contextlib.suppress(OSError):
        assert process.stdin is not None
        process.stdin.close()


def _deaf_to_ctrl_c() -> dict[str, Any]:
    """Ctrl-C is for the parent."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


class Child:
    """It serves the thread that made it. Whatever it starts ends with it."""

    def __init__(self) -> None:
        arguments = supervisor.__file__, os.getpid(), _START, *sys.path
        self._process: subprocess.Popen[bytes] = subprocess.Popen(
            [sys.executable, "-P", "-c", _SUPERVISE, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | _FIXED_HASHES,
            **_deaf_to_ctrl_c(),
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
    supervisor.die_with_parent()
    requests, incoming, outgoing = queue.SimpleQueue[bytes](), os.dup(0), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what an agent prints must reach neither the parent's pipe nor its JSON
    sys.stdout = sys.stderr
    _listen(os.fdopen(incoming, "rb"), requests.put, supervisor.leave)

    def answer(kind: int, value: Any = None) -> None:
        try:
            outgoing.write(pickle.dumps((kind, value)))
            outgoing.flush()
        except OSError:
            supervisor.leave()

    with on_compile(lambda: answer(_COMPILING)):
        while True:
            try:
                function, arguments = pickle.loads(requests.get())
                answer(_RETURNED, function(*arguments))
            except Exception as failure:
                answer(_RAISED, failure)
