"""Users' agents in a process apart from the games, which therefore survive a hang or a crash."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.arena.tournament.entrants import Entrant
from touchline.arena.tournament.execution import remote_agents
from touchline.arena.tournament.execution.child import Child, DiedError, LateError
from touchline.arena.tournament.storage.faults import Failure, Fault
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame

_LOAD_SECONDS = 600


class AgentProcess:
    """One for each thread that plays chunks. Its process starts when needed, and after a kill."""

    _own = threading.local()

    def __init__(self, run: str) -> None:
        self._run = run
        self._child: Child | None = None
        self.forgives_kills = False
        """Whether a kill from outside raises `DiedError`, and is blamed on no agent."""

    @classmethod
    def of(cls, run: str) -> "AgentProcess":
        """Another run gets a new process, since the agents' code may have changed."""
        if getattr(cls._own, "host", None) is None or cls._own.host._run != run:
            cls.dismiss()
            cls._own.host = cls(run)
        host: AgentProcess = cls._own.host
        return host

    @classmethod
    def dismiss(cls) -> None:
        host, cls._own.host = getattr(cls._own, "host", None), None
        if host is not None and host._child is not None:
            host._child.kill()

    @contextlib.contextmanager
    def serving(
        self, game: AnyGame, entrants: Mapping[int, Entrant], seed: int, folder: str
    ) -> Iterator[None]:
        """Make the agents anew, so that no chunk depends on what this process played before."""
        self._guests = game, entrants, seed, folder
        if entrants:
            self._start()
        yield
        if entrants and self._child is not None:
            with contextlib.suppress(DiedError, LateError):
                self._child.call(remote_agents.rest, seconds=_LOAD_SECONDS)

    def _start(self) -> Child:
        game, entrants, seed, folder = self._guests
        child = self._child
        if child is not None:
            with contextlib.suppress(DiedError, LateError):  # it may have left while idle
                child.call(remote_agents.admit, game, folder, seconds=_LOAD_SECONDS)
        subject = "start the agents' process"
        try:
            if child is None or not child.kill.alive:
                child = self._child = Child()
                child.call(remote_agents.admit, game, folder, seconds=_LOAD_SECONDS)
            for number, entrant in entrants.items():
                subject = f"load agent {quoted(entrant.entry.name)}"
                child.call(
                    remote_agents.load, number, entrant, seed + number, seconds=_LOAD_SECONDS
                )
        except DiedError as end:
            if end.from_outside and self.forgives_kills:
                raise
            raise OptionError(f"cannot {subject}: it ended with {end}") from None
        except LateError:
            raise OptionError(f"cannot {subject}: it took over {_LOAD_SECONDS} s") from None
        return child

    def ready(self) -> Child:
        return self._child if self._child is not None and self._child.kill.alive else self._start()

    def ask(
        self, number: int, records: NDArray[Any], seeds: NDArray[np.uint64], seconds: float
    ) -> NDArray[Any] | Failure:
        """The agent's actions in the games whose records are the rows of bytes in `records`."""
        try:
            answer: NDArray[Any] | Failure = self.ready().call(
                remote_agents.answer, number, records.tobytes(), seeds, seconds=seconds
            )
        except DiedError as end:
            if end.from_outside and self.forgives_kills:
                raise
            return Failure(Fault.CRASH, f"its process ended with {end}")
        except LateError:
            return Failure(Fault.TIMEOUT, f"no move within {seconds:g} s")
        return answer
