"""Keeping an executor busy, and storing what comes back."""

import contextlib
import functools
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import Any, Generic, TypeVar

from touchline.arena.text import printable
from touchline.arena.tournament.entrants import Entrant
from touchline.arena.tournament.execution.agent_process import Run
from touchline.arena.tournament.execution.jobs import Tried, play_chunk
from touchline.arena.tournament.execution.workers import ATTEMPTS
from touchline.arena.tournament.schedule import Chunk
from touchline.arena.tournament.storage.logs import Logs
from touchline.arena.tournament.storage.store import COMMIT_SECONDS
from touchline.arena.tournament.storage.tally import ChunkTally
from touchline.envs.core.errors import TouchlineError

Key = TypeVar("Key")
OnProgress = Callable[[int, int], object]
"""Gets the games counted so far, and the most that there can be."""


@contextlib.contextmanager
def _workers_failures() -> Iterator[None]:
    try:
        yield
    except TouchlineError:
        raise
    except Exception as failure:  # each kind of executor has its own
        raise OSError(f"the workers failed: {printable(repr(failure), 500)}") from failure


def _dask_gave_up(future: Future[Any]) -> bool:
    """It does once four workers have died with a job, even one that was only waiting on them."""
    dask = sys.modules.get("distributed")
    return bool(
        dask and not future.cancelled() and isinstance(future.exception(), dask.KilledWorker)
    )


class _Jobs(Generic[Key]):
    """The jobs under way. Those that Dask gives up are submitted again."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._running: dict[Future[Any], tuple[Key, Callable[[], Any], int]] = {}

    def __len__(self) -> int:
        return len(self._running)

    def submit(self, key: Key, job: Callable[[], Any], attempt: int = 1) -> None:
        """A job holds its arguments, because Dask would take those of `submit` apart."""
        with _workers_failures():
            self._running[self._executor.submit(job)] = key, job, attempt

    def results(self, seconds: float | None = None) -> Iterator[tuple[Key, Any]]:
        """Those that are ready, or the next within `seconds`. Failures are raised after them."""
        done = wait(self._running, seconds, FIRST_COMPLETED).done
        for future in sorted(done, key=lambda one: one.cancelled() or one.exception() is not None):
            key, job, attempt = self._running.pop(future)
            with _workers_failures():
                if not _dask_gave_up(future):
                    result = future.result()
                elif attempt < ATTEMPTS:
                    self.submit(key, job, attempt + 1)
                    continue
                else:
                    raise BrokenExecutor(
                        f"Dask gave up the same games {ATTEMPTS} times, because their workers "
                        "kept dying; look in the workers' logs, and at their memory limit"
                    )
            yield key, result

    def close(self) -> None:
        for future in self._running:
            future.cancel()


def try_out(
    executor: Executor,
    run: Run,
    entrants: Sequence[Entrant],
    trial: Callable[[Run, Entrant], Tried],
) -> list[Tried]:
    """Give each remote entrant a `trial`, where it is to play."""
    tried = [Tried(entrant) for entrant in entrants]
    with contextlib.closing(_Jobs[int](executor)) as trials:
        for number, entrant in enumerate(entrants):
            if entrant.remote and entrant.refusal is None:
                trials.submit(number, functools.partial(trial, run, entrant))
        while trials:
            for number, result in trials.results():
                tried[number] = result
    return tried


def play_missing(
    executor: Executor,
    at_once: int,
    run: Run,
    entrants: Sequence[Entrant],
    tally: ChunkTally,
    logs: Logs,
    progress: OnProgress,
) -> None:
    """At most `at_once` chunks are under way, so memory does not grow with the tournament."""
    missing, store = tally.missing(), tally.store
    with store.committing(), contextlib.closing(_Jobs[Chunk](executor)) as jobs:
        while not tally.finished:
            for chunk in itertools.islice(missing, at_once - len(jobs)):
                playing = {agent: entrants[agent] for agent in chunk.lineup}
                jobs.submit(chunk, functools.partial(play_chunk, run, chunk, playing))
            arrived = False
            for chunk, (outcome, error_output) in jobs.results(COMMIT_SECONDS):
                store.add(chunk, outcome)
                logs.add(error_output)
                tally.catch_up(chunk.pairing)
                arrived = True
            store.commit_if_due()
            if arrived:
                progress(tally.games, tally.most_games)
