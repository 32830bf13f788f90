"""Telling a worker that has died or hung from one that is only slow.

When the workers have not met for a moment, a thread in each writes a pulse to their store. The
first worker reads all the others' pulses, and they read its own. Time is counted in that thread's
beats, so a run that is suspended as a whole goes on afterwards.
"""

import contextlib
import signal
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator

from torch.distributed import Store  # type: ignore[attr-defined]

from touchline.agents.training.workers.protocol import WorkerError
from touchline.envs.core.compiled.cache import on_compile
from touchline.envs.core.errors import DivergenceError, TouchlineError

BEAT_SECONDS = 0.5
HANG_SECONDS = 40.0
START_SECONDS = 300.0
"""For a worker to import its libraries, which is slow on some shared disks."""
_GRACE_BEATS = 4
_FAILURE, _DIVERGED = "failure", "diverged: "
_WAKE = getattr(signal, "SIGURG", None)
"""Nothing else in a run uses it, and it does no harm if it comes late."""


class Watchdog:
    """`ended` gives the cause if it knows of a worker's death."""

    def __init__(
        self, store: Store, rank: int, count: int, ended: Callable[[], str | None]
    ) -> None:
        self._store, self._rank, self._ended = store, rank, ended
        self._watched = range(1, count) if rank == 0 else range(1)
        self._beats, self._closed = 0, threading.Event()
        self._apart = self._idle = self._longest_idle = self._waited = 0.0
        self._unhurried, self._waiting, self._compiling, self._has_met = 0, False, False, False
        self._pulses: dict[int, bytes] = {}
        self._silent = defaultdict[int, float](float)
        self.failure: TouchlineError | None = None

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """A failure interrupts the main thread if that does not come to notice it by itself."""
        with contextlib.ExitStack() as stack:
            wakes = threading.current_thread() is threading.main_thread()
            if wakes and _WAKE is not None:
                usual = signal.signal(_WAKE, lambda *_: self._interrupt())
                stack.callback(signal.signal, _WAKE, usual or signal.SIG_DFL)
            stack.enter_context(on_compile(self._excuse_compile))
            thread = threading.Thread(target=self._watch, args=[wakes], daemon=True)
            thread.start()
            stack.callback(thread.join, _GRACE_BEATS * BEAT_SECONDS)
            stack.callback(self._closed.set)
            yield

    def advance(self) -> None:
        self._longest_idle = max(self._longest_idle, self._idle)
        self._idle, self._compiling = 0.0, False

    def _excuse_compile(self) -> None:
        self._compiling = True

    @contextlib.contextmanager
    def unhurried(self) -> Iterator[None]:
        self._unhurried += 1
        try:
            yield
        finally:
            self._unhurried -= 1

    def wait_until(self, is_done: Callable[[], bool]) -> None:
        """`is_done` waits for up to a beat. The run's failure is raised, if there is one."""
        self.advance()
        self._waiting, beats, stalled = True, self._beats, 0.0
        try:
            while not is_done():
                self._raise_failure()
                beats, stalled = self._beats, (stalled + BEAT_SECONDS) * (beats == self._beats)
                if stalled > HANG_SECONDS:
                    raise WorkerError("the machine that the workers meet at no longer answers")
        finally:
            self._waiting, self._waited = False, 0.0

    def have_met(self) -> None:
        self._apart, self._has_met = 0.0, True

    def explained(self, broken: Exception) -> TouchlineError:
        """The cause of a broken connection, which may take a moment to become known."""
        for _ in range(_GRACE_BEATS):
            if self.failure is None:
                self._closed.wait(BEAT_SECONDS)
        self._closed.set()
        return self.failure or WorkerError(f"a worker has died, or cannot be reached: {broken}")

    def report(self, failure: BaseException) -> None:
        """Tell the others why this worker stops. What it has heard from them is no news."""
        if isinstance(failure, DivergenceError):
            self._post(f"{_DIVERGED}{failure}")
        elif not isinstance(failure, WorkerError):
            kind = "" if isinstance(failure, TouchlineError) else f"{type(failure).__name__}: "
            self._post(f"worker {self._rank} failed: {kind}{failure}")

    def _post(self, cause: str) -> None:
        with contextlib.suppress(RuntimeError):  # the store may have gone with its machine
            self._store.compare_set(_FAILURE, "", cause)

    def _raise_failure(self) -> None:
        if self.failure is not None:
            self._closed.set()
            raise self.failure

    def _interrupt(self) -> None:
        if not self._closed.is_set():
            self._raise_failure()

    def _watch(self, wakes: bool) -> None:
        while self.failure is None and not self._closed.wait(BEAT_SECONDS):
            try:
                self._beat()
            except RuntimeError as broken:
                self.failure = WorkerError(
                    f"the machine that the workers meet at is gone: {broken}"
                )
        if not self._closed.wait(_GRACE_BEATS * BEAT_SECONDS) and wakes and _WAKE is not None:
            signal.pthread_kill(threading.main_thread().ident or 0, _WAKE)

    def _beat(self) -> None:
        self._beats += 1
        self._apart += BEAT_SECONDS
        if self._waiting:
            self._waited += BEAT_SECONDS
        elif not (self._unhurried or self._compiling):
            self._idle += BEAT_SECONDS
        if cause := self._ended() or self._hang():
            self._post(cause)
        if self._store.check([_FAILURE]):
            cause = self._store.get(_FAILURE).decode()
            kind = DivergenceError if cause.startswith(_DIVERGED) else WorkerError
            self.failure = kind(cause.removeprefix(_DIVERGED))

    def _hang(self) -> str | None:
        if self._apart < _GRACE_BEATS * BEAT_SECONDS:
            self._silent.clear()
            return None
        self._store.set(f"pulse/{self._rank}", f"{self._beats} {self._idle}")
        # Against a slow opponent every step is long, this worker's too.
        patience = max(HANG_SECONDS, 2 * self._longest_idle)
        for rank in self._watched:
            key = f"pulse/{rank}"
            if self._store.check([key]) and (pulse := self._store.get(key)) != self._pulses.get(
                rank
            ):
                self._pulses[rank], self._silent[rank] = pulse, 0.0
                if min(float(pulse.split()[1]), self._waited) > patience:
                    return f"worker {rank} hangs: it has made no progress for {patience:.0f} s"
            else:
                self._silent[rank] += BEAT_SECONDS
                if self._silent[rank] > (limit := patience if self._has_met else START_SECONDS):
                    return f"worker {rank} has given no sign of life for {limit:.0f} s"
        return None
