"""Users' agents in a process apart from the games, which therefore survive a hang or a crash."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from touchline.agents.fingerprints import Fingerprint
from touchline.agents.running.answers import Answer
from touchline.agents.running.move_log import Question
from touchline.arena.tournament.entrants import Entrant
from touchline.arena.tournament.execution import remote_agents
from touchline.arena.tournament.execution.child import Child, DiedError, LateError
from touchline.arena.tournament.storage.outcome import Failure, Fault
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame

_LOAD_SECONDS = 600
_thread = threading.local()
"""Each thread that plays chunks keeps one `child`, and the `token` of the run that it serves."""


@dataclass(frozen=True)
class Run:
    """What all the jobs of one start of a tournament share."""

    token: str
    release: str
    game: AnyGame
    move_seconds: float
    folder: str
    """Where to look last for users' modules."""


def end_process() -> None:
    if child := vars(_thread).pop("child", None):
        child.kill()


def _running() -> Child | None:
    child: Child | None = getattr(_thread, "child", None)
    return child if child is not None and child.kill.alive else None


@dataclass(frozen=True)
class AgentProcess:
    """The remote agents of one chunk. Their process starts when needed, and after a kill."""

    run: Run
    entrants: Mapping[int, Entrant]
    seeds: Mapping[int, int]
    forgives_kills: bool
    """Whether a kill from outside raises `DiedError`, and counts against no agent."""

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        """Make the agents anew, so that no chunk depends on what this process played before."""
        if getattr(_thread, "token", None) != self.run.token:  # the agents' code may have changed
            end_process()
            _thread.token = self.run.token
        if self.entrants:
            self._load()
        yield
        if self.entrants and (child := _running()):
            with contextlib.suppress(DiedError, LateError):
                child.call(remote_agents.exit_when_idle, seconds=_LOAD_SECONDS)

    def _load(self) -> Child:
        begin = remote_agents.begin, self.run.game, self.run.folder
        if child := _running():
            with contextlib.suppress(DiedError, LateError):  # it may have left while idle
                child.call(*begin, seconds=_LOAD_SECONDS)
        subject = "start the agents' process"
        try:
            if (child := _running()) is None:
                child = _thread.child = Child()
                child.call(*begin, seconds=_LOAD_SECONDS)
            for number, entrant in self.entrants.items():
                subject, seed = f"load agent {quoted(entrant.entry.name)}", self.seeds[number]
                child.call(remote_agents.load, number, entrant, seed, seconds=_LOAD_SECONDS)
        except DiedError as end:
            if end.from_outside and self.forgives_kills:
                raise
            raise OptionError(f"cannot {subject}: it ended with {end}") from None
        except LateError:
            raise OptionError(f"cannot {subject}: it took over {_LOAD_SECONDS} s") from None
        return child

    def ready(self) -> Child:
        return _running() or self._load()

    def fingerprint(self, number: int) -> Fingerprint:
        try:
            found: Fingerprint = self.ready().call(
                remote_agents.fingerprint, self.entrants[number], seconds=_LOAD_SECONDS
            )
        except (DiedError, LateError) as end:
            name = quoted(self.entrants[number].entry.name)
            raise OptionError(f"cannot read the code and files of agent {name}: {end!r}") from None
        return found

    def ask(self, number: int, question: Question) -> Answer | Failure:
        try:
            answer: Answer | Failure = self.ready().call(
                remote_agents.answer, number, question, seconds=self.run.move_seconds
            )
        except DiedError as end:
            if end.from_outside and self.forgives_kills:
                raise
            return Failure(Fault.CRASH, f"its process ended with {end}")
        except LateError:
            return Failure(Fault.TIMEOUT, f"no move within {self.run.move_seconds:g} s")
        return answer
