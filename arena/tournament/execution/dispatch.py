"""Keeping an executor busy, and storing what comes back."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any

from touchline.arena.text import printable
from touchline.arena.tournament.entrants import Entrant
from touchline.arena.tournament.execution import forfeits
from touchline.arena.tournament.execution.agent_process import Run
from touchline.arena.tournament.execution.jobs import play_chunk, try_agent
from touchline.arena.tournament.plan import Entry
from touchline.arena.tournament.schedule import Chunk
from touchline.arena.tournament.storage.tally import ChunkTally
from touchline.envs.core.errors import TouchlineError

Progress = Callable[[int, int], object]
"""Gets the games counted so far, and the most that there can be."""


@contextlib.contextmanager
def _workers_failures() -> Iterator[None]:
    try:
        yield
    except TouchlineError:
        raise
    except Exception as failure:  # each kind of executor has its own
        raise OSError(f"the workers failed: {printable(repr(failure), 500)}") from failure


def try_out(executor: Executor, run: Run, entrants: Sequence[Entrant], play: bool) -> list[Entry]:
    """Load each remote agent where it is to play, and retire those that can finish no game."""
    games, entries = forfeits.MAX_STOPPAGES if play else 0, [entrant.entry for entrant in entrants]
    with _workers_failures():
        trials = {
            number: executor.submit(functools.partial(try_agent, run, entrant, games))
            for number, entrant in enumerate(entrants)
            if entrant.remote
        }
        for number, trial in trials.items():
            entries[number] = entries[number].model_copy(update={"retired": trial.result()})
    return entries


def play_missing(
    executor: Executor,
    at_once: int,
    run: Run,
    entrants: Sequence[Entrant],
    tally: ChunkTally,
    progress: Progress,
) -> None:
    """At most `at_once` chunks are under way, so memory does not grow with the tournament."""
    missing, running = tally.missing(), dict[Future[Any], Chunk]()
    try:
        while not tally.finished:
            with _workers_failures():
                for chunk in itertools.islice(missing, at_once - len(running)):
                    playing = {agent: entrants[agent] for agent in chunk.lineup}
                    # Dask would take the arguments of `submit` apart.
                    job = functools.partial(play_chunk, run, chunk, playing)
                    running[executor.submit(job)] = chunk
            done = wait(running, return_when=FIRST_COMPLETED).done
            good = [one for one in done if not one.cancelled() and one.exception() is None]
            for future in good:
                tally.store.add(running[future], future.result())
            tally.store.commit()
            for future in done:
                with _workers_failures():
                    future.result()
                tally.catch_up(running.pop(future).pairing)
            progress(tally.games, tally.most_games)
    finally:
        for future in running:
            future.cancel()
