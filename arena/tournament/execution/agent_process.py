"""One entrant in a process of its own, apart from the games and from every other entrant."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial

from touchline.agents.ends import Ends
from touchline.agents.fingerprints import Fingerprint
from touchline.agents.programs.protocol import TimeLimits
from touchline.agents.programs.session import Session
from touchline.agents.registry import AgentKind
from touchline.agents.running.answers import Answer, answer_of, checked_actions
from touchline.agents.views import Views
from touchline.arena.tournament.entrants import Entrant, UnfitWorkerError
from touchline.arena.tournament.execution import python_entrant
from touchline.arena.tournament.execution.child import Child
from touchline.arena.tournament.execution.questions import Question, Questions
from touchline.arena.tournament.storage.outcome import Failure
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.commands import Command
from touchline.envs.core.support.processes import ErrorOutput, LateError, Process

_LOAD_SECONDS = 600


@dataclass(frozen=True)
class Run:
    """What all the jobs of one start of a tournament share."""

    token: str
    release: str
    game: AnyGame
    move_seconds: float
    folder: str
    """Where to look last for users' modules."""
    game_seconds: float | None = None
    workers: int = 1
    """Among which the memory for idle entrants is shared."""


class AgentProcess(ABC):
    """After a `DiedError`, a `LateError` or a `GarbageError`, it is no longer running."""

    pid: int
    hears_ends = True
    seconds = 0.0
    """What the entrant took over the last question."""

    @property
    @abstractmethod
    def is_running(self) -> bool: ...

    @abstractmethod
    def begin(self, seed: int) -> None:
        """Get ready for new games, or raise `OptionError` with the cause."""

    @abstractmethod
    def ask(self, question: Question, asked: Questions, seconds: float) -> Answer | Failure:
        """It may raise `ActionError` for a malformed answer."""

    @abstractmethod
    def tell(self, ends: Ends) -> Failure | None: ...

    @abstractmethod
    def fingerprint(self) -> Fingerprint: ...

    @abstractmethod
    def close(self) -> None: ...


class PythonProcess(AgentProcess):
    def __init__(self, run: Run, entrant: Entrant, process: Process) -> None:
        self._run, self._entrant, self._child = run, entrant, Child(process)
        self.pid = process.pid

    @property
    def is_running(self) -> bool:
        return self._child.kill.alive

    def begin(self, seed: int) -> None:
        """Make the agent anew, so that no chunk depends on what this process played before."""
        call = partial(self._child.call, seconds=_LOAD_SECONDS)
        try:
            call(python_entrant.search_last, self._run.folder)
            game = self._run.game.without_positions()
            self.hears_ends = call(python_entrant.load, game, self._entrant, seed)
        except LateError:
            raise OptionError(f"it took over {_LOAD_SECONDS} s") from None
        except (ImportError, AttributeError) as failure:  # in unpickling its kind, or the game
            raise UnfitWorkerError(repr(failure)) from None

    def ask(self, question: Question, asked: Questions, seconds: float) -> Answer | Failure:
        answer: Answer | Failure = self._child.call(
            python_entrant.answer, question, seconds=seconds, oracle=asked.unsent_past
        )
        self.seconds = self._child.seconds
        if isinstance(answer, Answer):  # kernels trust it, so it is checked on this side too
            checked_actions(self._run.game, answer.actions, len(question.seeds))
        return answer

    def tell(self, ends: Ends) -> Failure | None:
        columns = ends.episode, ends.seat, ends.score, ends.ending, ends.observation
        failure: Failure | None = self._child.call(
            python_entrant.game_over, *columns, seconds=self._run.move_seconds
        )
        return failure

    def fingerprint(self) -> Fingerprint:
        found: Fingerprint = self._child.call(python_entrant.fingerprint, seconds=_LOAD_SECONDS)
        return found

    def close(self) -> None:
        self._child.kill()


class ProgramProcess(AgentProcess):
    def __init__(
        self, run: Run, entrant: Entrant, named: AgentKind, command: Command, errors: ErrorOutput
    ) -> None:
        self._game, self._named, self._files = run.game, named, named.fingerprint()
        entrant.require_unchanged(self._files)
        try:
            command.resolved()
        except OptionError as lack:
            raise UnfitWorkerError(str(lack)) from None
        limits = TimeLimits(run.move_seconds, run.game_seconds)
        self._session = Session(command, run.game, limits, errors)
        self.pid = self._session.pid

    @property
    def is_running(self) -> bool:
        return self._session.is_running

    def begin(self, seed: int) -> None:
        """A program goes on as it is: each decision has its own seed."""

    def ask(self, question: Question, asked: Questions, seconds: float) -> Answer:
        def program(views: Views) -> object:
            line, start = self._session.question(views), time.perf_counter()
            try:
                return self._session.ask(line, seconds)
            finally:
                self.seconds = time.perf_counter() - start

        return answer_of(
            program, question.views(self._game, partial(asked.recall, question.number))
        )

    def tell(self, ends: Ends) -> None:
        self._session.tell(ends)

    def fingerprint(self) -> Fingerprint:
        """Of the files among its words. One that it has written to is its own log."""
        return dict(sorted(self._files.items() & self._named.fingerprint().items()))

    def close(self) -> None:
        self._session.close()
