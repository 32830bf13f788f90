"""What a worker does: play one chunk, or try an agent out. A job holds all that it needs."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.builtin import random_agent
from touchline.agents.drivers import NOBODY
from touchline.agents.runner import Runner
from touchline.agents.views import Agent, actions_of
from touchline.arena.tournament.entrants import Entrant, compiled_agent
from touchline.arena.tournament.execution import forfeits
from touchline.arena.tournament.execution.agent_process import AgentProcess
from touchline.arena.tournament.execution.child import DiedError
from touchline.arena.tournament.execution.forfeits import TimedAgent
from touchline.arena.tournament.plan import release
from touchline.arena.tournament.schedule import Chunk
from touchline.arena.tournament.storage.faults import Failure, Failures, Fault
from touchline.arena.tournament.storage.outcome import Outcome
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame

Asker = Callable[[Runner, NDArray[np.int64]], tuple[NDArray[Any], Failures]]


class _OneThread:
    """BLAS on one thread while any job runs, since its sums depend on how they are shared out."""

    _lock, _jobs = threading.Lock(), 0

    @functools.cached_property
    def _controller(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._jobs:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._jobs += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._limit.restore_original_limits()


_one_thread = _OneThread()


@dataclass(frozen=True)
class Run:
    """What all the jobs of one start of a tournament share."""

    token: str
    release: str
    game: AnyGame
    move_seconds: float
    folder: str
    """Where to look last for users' modules."""

    @contextlib.contextmanager
    def askers(self, entrants: dict[int, Entrant], seed: int) -> Iterator[dict[int, Asker]]:
        """Who answers for each agent that is not compiled."""
        if self.release != release():
            raise OptionError(f"a worker has Touchline {release()}, not {self.release}")
        host, remote, askers = AgentProcess.of(self.token), {}, dict[int, Asker]()
        for number, entrant in entrants.items():
            if entrant.entry.retired is not None:
                askers[number] = functools.partial(_give_up, entrant.entry.retired)
            elif entrant.remote:
                askers[number] = TimedAgent(host, number, self.move_seconds)
                remote[number] = entrant
            elif entrant.entry.compiled is None:
                askers[number] = functools.partial(_ask_here, entrant.load(self.game))
        with _one_thread, host.serving(self.game, remote, seed, self.folder):
            yield askers


def _give_up(why: str, runner: Runner, rows: NDArray[np.int64]) -> tuple[NDArray[Any], Failures]:
    return np.empty(0), dict.fromkeys(rows.tolist(), Failure(Fault.RETIRED, why))


def _ask_here(
    agent: Agent, runner: Runner, rows: NDArray[np.int64]
) -> tuple[NDArray[Any], Failures]:
    return actions_of(agent, runner.views(rows)), {}


def _take_turn(runner: Runner, rows: NDArray[np.int64], asker: Asker) -> Failures:
    actions, failures = asker(runner, rows)
    if failures:
        rows = rows[~np.isin(rows, list(failures))]
    lenient = runner.game.config.on_illegal == "random"
    if not lenient and (illegal := runner.illegal(rows, actions)):
        failures |= {row: Failure(Fault.ILLEGAL, cause) for row, cause in illegal.items()}
        kept = ~np.isin(rows, list(illegal))
        rows, actions = rows[kept], actions[kept]
    if failures:
        runner.forfeit(np.array(list(failures)))
    if len(rows):
        runner.submit(rows, actions)
    return failures


def _play(runner: Runner, askers: list[Asker | None]) -> Failures:
    failures: Failures = {}
    runner.advance()
    while (waiting := runner.arrays.waiting).max() != NOBODY:
        for number, asker in enumerate(askers):
            if asker is not None and len(rows := np.flatnonzero(waiting == number)):
                failures |= _take_turn(runner, rows, asker)
        runner.advance()
    return failures


class PlayChunk:
    """A plain class, since Dask takes tuples and dataclasses apart."""

    def __init__(self, run: Run, chunk: Chunk, entrants: dict[int, Entrant]) -> None:
        self.run, self.chunk, self.entrants = run, chunk, entrants

    def __call__(self) -> Outcome:
        """A kill from outside is no fault of an agent, unless it hits the same games again."""
        with contextlib.suppress(DiedError):
            return self._attempt(forgiving=True)
        return self._attempt(forgiving=False)

    def _attempt(self, forgiving: bool) -> Outcome:
        AgentProcess.of(self.run.token).forgives_kills = forgiving
        agents: dict[int, Agent | None] = {
            number: compiled_agent(entrant.entry) for number, entrant in self.entrants.items()
        }
        runner = self.chunk.dealt(self.run.game, agents, slice(None))
        runner.log = []
        with self.run.askers(
            self.entrants, self.chunk.first_seed + self.chunk.first_game
        ) as askers:
            failures = _play(runner, [askers.get(number) for number in agents])
        return Outcome.of(runner, failures)


class TryOut:
    """Loads a remote agent and plays it against `random`, in at most `games` uncounted games."""

    def __init__(self, run: Run, entrant: Entrant, games: int) -> None:
        self.run, self.entrant, self.games = run, entrant, games

    def __call__(self) -> str | None:
        """Why the agent is to be retired, if it hung or crashed in every one."""
        game, failure = self.run.game, None
        AgentProcess.of(self.run.token).forgives_kills = False
        agents: dict[int, Agent | None] = {0: None, 1: random_agent(game)}
        chunk = Chunk(0, 0, (0, *[1] * (game.config.sides - 1)), self.games, 0, 0, first_seed=0)
        with self.run.askers({0: self.entrant}, seed=0) as askers:
            for row in range(self.games):
                runner = chunk.dealt(game, agents, slice(row, row + 1))
                failure = _play(runner, [askers[0], None]).get(0)
                if failure is None or failure.fault not in forfeits.STOPPAGES:
                    return None
        return failure and f"{failure.detail}, in all {self.games} trial games"


def compile_ahead(game: AnyGame, entrants: list[Entrant]) -> None:
    """Fill the compile cache once, where every new worker would otherwise compile for itself."""
    seed = np.zeros(1, dtype=np.uint64)
    runner = Runner(game, [None], 1)
    runner.seed(seed, seed)
    runner.deal(slice(None), np.zeros((1, game.seats), dtype=np.int64))
    runner.advance()
    views = runner.views(np.zeros(1, dtype=np.int64))
    for entrant in entrants:
        if not (entrant.remote or entrant.content or entrant.entry.compiled):
            entrant.load(game)(views)
