"""What a worker does: play one chunk, or try an agent out. A job holds all that it needs."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from touchline.agents.running.compiling import prepare_match
from touchline.agents.running.runner import Runner, Turn
from touchline.agents.views import Agent
from touchline.arena.tournament.blas import one_blas_thread
from touchline.arena.tournament.entrants import Entrant, entrant_of
from touchline.arena.tournament.execution import forfeits
from touchline.arena.tournament.execution.agent_process import AgentProcess, Run
from touchline.arena.tournament.execution.child import DiedError
from touchline.arena.tournament.plan import Entry
from touchline.arena.tournament.schedule import Chunk
from touchline.arena.tournament.storage.outcome import Failure, Failures, Fault, Outcome
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.release import RELEASE


@contextlib.contextmanager
def _playing(
    run: Run, chunk: Chunk, entrants: dict[int, Entrant], forgives_kills: bool
) -> Iterator[tuple[Callable[[slice], tuple[Runner, Failures]], AgentProcess]]:
    """Load the agents; yields a function that plays some of the games, and their process."""
    if run.release != RELEASE:
        raise OptionError(f"a worker has Touchline {RELEASE}, not {run.release}")
    active = {number: one for number, one in entrants.items() if one.entry.retired is None}
    remote = {number: one for number, one in active.items() if one.remote}
    seeds = {number: chunk.global_seed(number) for number in remote}
    process = AgentProcess(run, remote, seeds, forgives_kills)
    agents: dict[int, Agent | None] = dict.fromkeys(entrants)
    for number in active.keys() - remote.keys():
        agents[number] = entrants[number].entry.built_in() or entrants[number].load(run.game)

    def play(rows: slice) -> tuple[Runner, Failures]:
        runner, failures, turns = chunk.dealt(run.game, agents, rows), Failures(), dict[int, Turn]()
        for place, (number, entrant) in enumerate(entrants.items()):
            if entrant.entry.retired is not None:
                why = Failure(Fault.RETIRED, entrant.entry.retired)
                turns[place] = functools.partial(forfeits.forfeit, failures, why)
            elif entrant.remote:
                turns[place] = forfeits.RemoteTurn(failures, process, number)
        runner.run(turns)
        return runner, failures

    with one_blas_thread(), process.serving():
        yield play, process


def play_chunk(run: Run, chunk: Chunk, entrants: dict[int, Entrant]) -> Outcome:
    """A kill from outside is no fault of an agent, unless it hits the same games again."""
    with contextlib.suppress(DiedError), _playing(run, chunk, entrants, True) as (play, _):
        return Outcome.of(*play(slice(None)))
    with _playing(run, chunk, entrants, forgives_kills=False) as (play, _):
        return Outcome.of(*play(slice(None)))


def try_agent(run: Run, entrant: Entrant, games: int) -> Entry:
    """A remote agent with its fingerprint; retired if it hung or crashed in all trial `games`."""
    chunk = Chunk((0, *[1] * (run.game.config.sides - 1)), games, seed=0)
    # One that was retired is loaded too, as its code may have been mended since.
    tried = replace(entrant, entry=entrant.entry.model_copy(update={"retired": None}))
    failure, entrants = None, {0: tried, 1: entrant_of("random", "random", run.game, False)}
    with _playing(run, chunk, entrants, forgives_kills=False) as (play, process):
        for row in range(games):
            failure = play(slice(row, row + 1))[1].get(0)
            if failure is None or failure.fault not in forfeits.STOPPAGES:
                failure = None
                break
        if not games:
            return entrant.entry
        retired = failure and f"{failure.detail}, in all {games} trial games"
        found = {"retired": retired, "fingerprint": process.fingerprint(0)}
    return entrant.entry.model_copy(update=found)


def compile_ahead(game: AnyGame, entrants: list[Entrant]) -> None:
    """Fill the compile cache once, where every new worker would otherwise compile for itself."""
    prepare_match(game, (one.load(game) for one in entrants if not one.remote))
    seed = np.zeros(1, dtype=np.uint64)
    runner = Runner.dealt(game, [None], np.zeros((1, game.seats), dtype=np.int64), seed, seed)
    runner.run()
    views = runner.views(np.zeros(1, dtype=np.int64))
    for entrant in entrants:
        if not (entrant.remote or entrant.contents or entrant.entry.compiled):
            entrant.load(game)(views)
