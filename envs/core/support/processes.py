"""A process that can be killed with all that it has started, and never outlives its owner."""

import contextlib
import json
import os
import queue
import select
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from typing import IO, Any, Protocol, TypeVar

from touchline.envs.core.support import supervisor

Message = TypeVar("Message")
_SUPERVISE = (
    "import json, runpy, sys; sys.path[:] = json.loads(sys.argv.pop(1)); "
    "runpy.run_path(sys.argv.pop(1), None, '__main__')"
)
_OUTSIDE_SIGNALS = (1, 2, 9, 15)
"""HUP, INT, KILL and TERM, which people and schedulers send."""
_OUTSIDE_ON_WINDOWS = (*_OUTSIDE_SIGNALS, 0xFFFFFFFF, 0xC000013A, 0x40010004)
"""A killer chooses the status: 1 from taskkill, a signal's number from Python and -1 from
PowerShell. The last two are for a closed console and a log-off."""
_LAST_LOOK_SECONDS = 0.02
_KEPT_BYTES = 64 * 1024
_FLOOD_PAUSE_SECONDS = 0.01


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


class Process(Protocol):
    pid: int
    stdin: IO[bytes]
    stdout: IO[bytes]
    """Whoever reads or writes these two closes them."""

    def kill(self) -> int:
        """End it if it still runs, and return its exit status."""


def next_message(messages: "queue.SimpleQueue[Message]", seconds: float | None) -> Message:
    # The second look is for a message that came while this process was suspended.
    for patience in (seconds, _LAST_LOOK_SECONDS):
        with contextlib.suppress(queue.Empty):
            return messages.get(timeout=patience)
    raise LateError


class ErrorOutput:
    """What processes write to standard error: the start and the end of it, if there is much."""

    def __init__(self) -> None:
        self._kept, self._dropped = bytearray(), 0
        self._lock, self._pipes = threading.Lock(), set[int]()

    def pipe(self) -> int:
        """A descriptor to give to a process, and then to close."""
        source, sink = os.pipe()
        self._pipes.add(source)
        threading.Thread(target=self._drain, args=[source], daemon=True).start()
        return sink

    def _drain(self, source: int) -> None:
        while content := os.read(source, _KEPT_BYTES):
            self.add(content)
            if self._dropped:  # a flood then holds up its writer, and not this process
                time.sleep(_FLOOD_PAUSE_SECONDS)
        self._pipes.discard(source)
        os.close(source)

    def add(self, content: bytes) -> None:
        with self._lock:
            self._kept += content
            if (excess := len(self._kept) - _KEPT_BYTES) > 0:
                del self._kept[_KEPT_BYTES // 2 : _KEPT_BYTES // 2 + excess]
                self._dropped += excess

    def _catch_up(self) -> None:
        """Give the threads a moment for what is already in the pipes."""
        if sys.platform != "win32":
            pipes = select.poll()
            for source in list(self._pipes):
                pipes.register(source, select.POLLIN)
            deadline = time.monotonic() + 4 * _FLOOD_PAUSE_SECONDS
            while any(events & select.POLLIN for _, events in pipes.poll(0)):
                time.sleep(0.001)
                if time.monotonic() > deadline:
                    break
        time.sleep(0.001)

    def take(self) -> bytes:
        """All since it was last taken."""
        self._catch_up()
        with self._lock:
            if self._dropped:
                note = f"\n[{self._dropped:,} bytes are left out]\n".encode()
                self._kept[_KEPT_BYTES // 2 : _KEPT_BYTES // 2] = note
            taken, self._kept, self._dropped = bytes(self._kept), bytearray(), 0
        return taken


def _end(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() != owner:  # a fork's copy
        return
    if process.returncode is None:  # or else its number may be another's by now
        supervisor.kill_descendants(process.pid)
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)  # with any orphans in its group
    process.wait()


def _deaf_to_ctrl_c() -> dict[str, Any]:
    """Ctrl-C is for the owner."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


class Supervised:
    """Runs `command`, with no shell. Without `errors`, its standard error is this process's."""

    def __init__(
        self,
        command: Sequence[str],
        variables: Mapping[str, str] | None = None,
        errors: ErrorOutput | None = None,
        stdin: int = subprocess.PIPE,
    ) -> None:
        arguments = json.dumps([*map(str, sys.path)]), supervisor.__file__, str(os.getpid())
        with contextlib.ExitStack() as own_end:
            if (stderr := None if errors is None else errors.pipe()) is not None:
                own_end.callback(os.close, stderr)
            process: Any = subprocess.Popen(
                [sys.executable, "-P", "-c", _SUPERVISE, *arguments, *command],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env={**os.environ, **(variables or {})},
                **_deaf_to_ctrl_c(),
            )
        self._process, self.pid = process, int(process.pid)
        self.stdin: IO[bytes] = process.stdin
        self.stdout: IO[bytes] = process.stdout
        self._end = weakref.finalize(self, _end, self._process, os.getpid())

    def kill(self, patience: float = 0) -> int:
        """It has `patience` seconds to end by itself."""
        if patience:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
        self._end()
        return int(self._process.wait())
