"""A Python process that runs calls for its parent, can be killed, and never outlives it.

docs/reference/architecture.md says why `multiprocessing`, loky and pebble will not do.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from typing import IO, Any, NoReturn

from touchline.arena.tournament.blas import ONE_THREAD
from touchline.envs.core.compiled.cache import on_compile
from touchline.envs.core.support import supervisor
from touchline.envs.core.support.processes import (
    DiedError,
    ErrorOutput,
    LateError,
    Process,
    Supervised,
    next_message,
)

_FIXED_HASHES = {"PYTHONHASHSEED": "0"}  # or a set of words has another order in each process
_CALL, _REPLY = range(2)
_COMPILING, _ASKING, _RETURNED, _RAISED, _GONE = range(5)
_COMPILE_SECONDS = 600


def python_process(
    module: str, errors: ErrorOutput | None = None, stdin: int = subprocess.PIPE
) -> Supervised:
    """A new interpreter with this one's path of imports, which runs the module's `serve`."""
    start = f"import sys; sys.path[:] = sys.argv[1:]; import {module} as own; own.serve()"
    command = [sys.executable, "-c", start, *map(str, sys.path)]
    return Supervised(command, ONE_THREAD | _FIXED_HASHES, errors, stdin)


def _listen(stream: IO[bytes], deliver: Callable[[Any], None], at_end: Callable[[], None]) -> None:
    def listen() -> None:
        with stream, contextlib.suppress(Exception):  # a message may be cut anywhere
            while True:
                deliver(pickle.load(stream))
        at_end()

    threading.Thread(target=listen, daemon=True).start()


def _write(stream: IO[bytes], outbox: "queue.SimpleQueue[bytes]") -> None:
    """In a thread, since a child that has stopped reading must still run out of time."""
    with contextlib.suppress(OSError), stream:  # its end is in the answers
        while message := outbox.get():
            stream.write(message)
            stream.flush()


def _end(process: Process, outbox: "queue.SimpleQueue[bytes]", owner: int) -> None:
    if os.getpid() == owner:  # and not a fork's copy
        process.kill()
        outbox.put(b"")


class Child:
    """It takes one call at a time. Whatever it starts ends with it."""

    def __init__(self, process: Process | None = None) -> None:
        self._process = process = process or python_process(__name__)
        self.pid, self.seconds = process.pid, 0.0
        """How long it took over the last call, if it did not have to compile."""
        self._outbox = queue.SimpleQueue[bytes]()
        answers = self._answers = queue.SimpleQueue[tuple[int, Any]]()
        self.kill = weakref.finalize(self, _end, process, self._outbox, os.getpid())
        threading.Thread(target=_write, args=[process.stdin, self._outbox], daemon=True).start()
        _listen(process.stdout, answers.put, lambda: answers.put((_GONE, None)))

    def _send(self, kind: int, content: object) -> None:
        self._outbox.put(pickle.dumps((kind, pickle.dumps(content))))

    def call(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        seconds: float | None = None,
        oracle: Callable[..., object] = lambda *question: None,
    ) -> Any:
        """What `function` returns there. `oracle` answers its calls of `ask_parent`, off the clock.

        A call in which Touchline compiles gets more time.
        """
        if not self.kill.alive:
            raise DiedError(self._process.kill())
        self._send(_CALL, (function, arguments))
        spent, compiled = 0.0, False
        while True:
            start, limit = time.perf_counter(), seconds and seconds + compiled * _COMPILE_SECONDS
            try:
                kind, value = next_message(self._answers, limit and max(limit - spent, 0))
            except LateError:
                self.kill()
                raise
            spent += time.perf_counter() - start
            if kind == _ASKING and limit and spent > limit:
                self.kill()
                raise LateError
            if kind == _ASKING:
                self._send(_REPLY, oracle(*value))
            elif kind == _COMPILING:
                compiled = True
            else:
                break
        self.seconds = 0.0 if compiled else spent
        if kind == _GONE:
            self.kill()
            raise DiedError(self._process.kill())
        if kind == _RAISED:
            raise value
        return value


class _Parent:
    """The child's side of the pipes."""

    def __init__(self) -> None:
        incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self.inboxes = {kind: queue.SimpleQueue[bytes]() for kind in (_CALL, _REPLY)}
        self._writing, self._asking = threading.Lock(), threading.Lock()
        _listen(
            incoming, lambda message: self.inboxes[message[0]].put(message[1]), supervisor.leave
        )

    def tell(self, kind: int, value: Any = None) -> None:
        message = pickle.dumps((kind, value))
        try:
            with self._writing:
                self._outgoing.write(message)
                self._outgoing.flush()
        except OSError:
            supervisor.leave()

    def ask(self, question: object) -> Any:
        with self._asking:
            self.tell(_ASKING, question)
            return pickle.loads(self.inboxes[_REPLY].get())


_parent: _Parent


def ask_parent(*question: object) -> Any:
    """In the child: what the `oracle` of the call that is under way says."""
    return _parent.ask(question)


def serve() -> NoReturn:
    """The child's life."""
    global _parent
    supervisor.die_with_parent()
    _parent = _Parent()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what an agent prints must reach neither the parent's pipe nor its JSON
    sys.stdout = sys.stderr
    with on_compile(lambda: _parent.tell(_COMPILING)):
        while True:
            try:
                function, arguments = pickle.loads(_parent.inboxes[_CALL].get())
                _parent.tell(_RETURNED, function(*arguments))
            except Exception as failure:
                _parent.tell(_RAISED, failure)
