"""Children that start in milliseconds, as forks of a process that has imported Touchline.

That process has run no user's agent and seen no card, and has one thread, so it is safe to fork.
"""

import contextlib
import gc
import os
import pickle
import signal
import socket
import struct
import sys
import threading
import weakref
from collections.abc import Callable
from typing import IO, NoReturn

from touchline.arena.tournament.execution import child
from touchline.envs.core.support import supervisor
from touchline.envs.core.support.processes import DiedError, ErrorOutput

CAN_FORK = sys.platform == "linux"
"""macOS's own libraries do not survive a fork."""
_NUMBER = struct.Struct("q")


def _read_number(line: socket.socket) -> int | None:
    with contextlib.suppress(OSError, struct.error):
        return int(_NUMBER.unpack(line.recv(_NUMBER.size, socket.MSG_WAITALL))[0])
    return None


class _Fork:
    """A `Process`. Its supervisor tells its number on `line`, and then its exit status."""

    def __init__(self, line: socket.socket, stdin: int, stdout: int) -> None:
        self._line = line
        self._status: int | None = None
        self.stdin: IO[bytes] = os.fdopen(stdin, "wb")
        self.stdout: IO[bytes] = os.fdopen(stdout, "rb")
        self.pid = _read_number(line) or 0

    def kill(self) -> int:
        if self._status is None:
            with self._line, contextlib.suppress(OSError):
                self._line.shutdown(socket.SHUT_WR)
                self._status = _read_number(self._line)
        self._status = -signal.SIGKILL if self._status is None else self._status
        return self._status


class Template:
    """`prepare` runs once, for all its forks. They end with it."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        self._line, theirs = socket.socketpair()
        with theirs:
            self._process = child.python_process(__name__, stdin=theirs.fileno())
        self._process.stdout.close()
        self._hang_up = weakref.finalize(self, self._line.close)
        content = pickle.dumps(prepare)
        with contextlib.suppress(OSError):  # the first fork will show that it has ended
            self._line.sendall(_NUMBER.pack(len(content)) + content)

    def fork(self, errors: ErrorOutput) -> _Fork:
        (their_in, stdin), (stdout, their_out) = os.pipe(), os.pipe()
        line, their_line = socket.socketpair()
        theirs = [their_in, their_out, errors.pipe(), their_line.detach()]
        with contextlib.suppress(OSError):
            socket.send_fds(self._line, [b"!"], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        if (fork := _Fork(line, stdin, stdout)).pid:
            return fork
        for end in (line, fork.stdin, fork.stdout):
            end.close()
        raise DiedError(self.kill())

    def kill(self) -> int:
        status = self._process.kill()
        self._hang_up()
        return status


def _supervise(pipes: list[int], line: socket.socket) -> None:
    """As `supervisor` does, for a child that is forked and an owner that hangs up."""
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    supervisor.die_with_parent()
    supervisor.adopt_orphans()
    if (pid := os.fork()) == 0:
        line.close()
        for standard, pipe in enumerate(pipes):
            os.dup2(pipe, standard)
            os.close(pipe)
        child.serve()
    for pipe in pipes:
        os.close(pipe)
    line.sendall(_NUMBER.pack(pid))

    def follow_owner() -> None:
        _read_number(line)
        supervisor.kill_descendants(os.getpid())

    threading.Thread(target=follow_owner, daemon=True).start()
    line.sendall(_NUMBER.pack(supervisor.outlive(pid)))


def serve() -> NoReturn:
    """The template's life."""
    supervisor.die_with_parent()
    line = socket.socket(fileno=os.dup(0))
    os.dup2(2, 1)
    with contextlib.suppress(Exception):  # each fork then fails alike, and can say why
        pickle.loads(line.recv(_read_number(line) or 0, socket.MSG_WAITALL))()
    sys.stdout.flush()
    gc.freeze()  # or each fork's collector would touch, and so copy, every page
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(line, 1, 4)[1]:
        if os.fork() == 0:
            try:
                line.close()
                _supervise(descriptors[:3], socket.socket(fileno=descriptors[3]))
            finally:
                os._exit(1)
        for descriptor in descriptors:
            os.close(descriptor)
    supervisor.leave()
