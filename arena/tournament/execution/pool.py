"""The entrants' processes of one worker: started when they are needed, and ended to make room."""

import contextlib
import sys
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import psutil

from touchline.arena.tournament.entrants import Entrant
from touchline.arena.tournament.execution import child, python_entrant, template
from touchline.arena.tournament.execution.agent_process import (
    AgentProcess,
    ProgramProcess,
    PythonProcess,
    Run,
)
from touchline.envs.core.support.files import MEGABYTE
from touchline.envs.core.support.processes import DiedError, ErrorOutput, Process

MOST_PROCESSES = 16
_ALL_WORKERS_BYTES, _LEAST_BYTES = 2500 * MEGABYTE, 500 * MEGABYTE
_IDLE_SECONDS = 60
_thread = threading.local()
"""Each thread that plays chunks keeps one `pool`."""


class Sitting(NamedTuple):
    """The `number`th seat that an entrant takes in the games of each deal."""

    name: str
    number: int


def _bytes_used(pid: int) -> int:
    """By a process and its descendants. On Linux, without what they share with the template."""
    total, family = 0, []
    with contextlib.suppress(psutil.Error):
        family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    for one in family:
        with contextlib.suppress(psutil.Error):
            total += (
                one.memory_full_info().uss if sys.platform == "linux" else one.memory_info().rss
            )
    return total


class Pool:
    def __init__(self, run: Run) -> None:
        self.run, self.lock = run, threading.RLock()
        self.idle_timer: threading.Timer | None = None
        self._processes: dict[Sitting, AgentProcess] = {}
        """The least recently used comes first."""
        self._sizes: dict[Sitting, int] = {}
        self._needed: set[Sitting] = set()
        self._errors = defaultdict[str, ErrorOutput](ErrorOutput)
        self._writers: set[str] = set()
        self._template: template.Template | None = None

    @property
    def was_used(self) -> bool:
        return bool(self._errors)

    def reserve(self, sittings: set[Sitting]) -> None:
        """Until the next call, none of these is ended to make room."""
        self._needed = sittings

    def process(self, entrant: Entrant, number: int, seed: int) -> AgentProcess:
        """That of one sitting, ready for new games."""
        sitting = Sitting(entrant.entry.name, number)
        self._writers.add(sitting.name)
        self._sizes.pop(sitting, None)
        if (process := self._processes.pop(sitting, None)) and process.is_running:
            with contextlib.suppress(DiedError):  # while it was idle
                return self._begun(sitting, process, seed)
        self._make_room()
        return self._begun(sitting, self._start(entrant), seed)

    def _begun(self, sitting: Sitting, process: AgentProcess, seed: int) -> AgentProcess:
        try:
            process.begin(seed)
        except BaseException:
            process.close()
            raise
        self._processes[sitting] = process
        return process

    def _start(self, entrant: Entrant) -> AgentProcess:
        errors, named = self._errors[entrant.entry.name], entrant.named
        if named is not None and (command := named.command()) is not None:
            return ProgramProcess(self.run, entrant, named, command, errors)
        return PythonProcess(self.run, entrant, self._python(errors))

    def _python(self, errors: ErrorOutput) -> Process:
        if not template.CAN_FORK:
            return child.python_process(child.__name__, errors)
        if self._template is not None:
            with contextlib.suppress(DiedError):
                return self._template.fork(errors)
        game = self.run.game.without_positions()
        self._template = template.Template(partial(python_entrant.prepare, game))
        return self._template.fork(errors)

    def _make_room(self) -> None:
        for sitting, process in list(self._processes.items()):
            if not process.is_running:
                del self._processes[sitting]
            elif sitting not in self._sizes:
                self._sizes[sitting] = _bytes_used(process.pid)
        budget = max(_ALL_WORKERS_BYTES // self.run.workers, _LEAST_BYTES)
        for sitting in [one for one in self._processes if one not in self._needed]:
            used = sum(self._sizes[one] for one in self._processes)
            if len(self._processes) >= MOST_PROCESSES or used > budget:
                self._processes.pop(sitting).close()

    def error_output(self) -> dict[str, bytes]:
        """By the entrant's name, what its processes have written since this was last asked."""
        writers, self._writers = self._writers, set()
        return {name: text for name in sorted(writers) if (text := self._errors[name].take())}

    def close(self) -> None:
        """It can still be used, and then starts its processes again."""
        with self.lock:
            while self._processes:
                self._processes.popitem()[1].close()
            if self._template is not None:
                self._template.kill()
                self._template = None


def end_processes() -> None:
    if pool := vars(_thread).pop("pool", None):
        if pool.idle_timer is not None:
            pool.idle_timer.cancel()
        pool.close()


def _close_if_idle(reference: "weakref.ref[Pool]") -> None:
    if pool := reference():
        with pool.lock:
            if pool.idle_timer is threading.current_thread():
                pool.close()


@contextlib.contextmanager
def pool_for(run: Run) -> Iterator[Pool]:
    """This thread's. Nobody tells a cluster that a tournament is over, so an idle pool closes."""
    if (pool := getattr(_thread, "pool", None)) is None or pool.run.token != run.token:
        end_processes()  # the agents' code may have changed
        pool = _thread.pool = Pool(run)
    with pool.lock:
        if pool.idle_timer is not None:
            pool.idle_timer.cancel()
        try:
            yield pool
        except BaseException:  # its processes have seen games that may be played again
            end_processes()
            raise
        if pool.was_used:
            pool.idle_timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [weakref.ref(pool)])
            pool.idle_timer.daemon = True
            pool.idle_timer.start()
