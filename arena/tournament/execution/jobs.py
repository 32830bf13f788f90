"""What a worker does: play one chunk, or try an agent out. A job holds all that it needs."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from touchline.agents.running.compiling import prepare_match
from touchline.agents.running.runner import Runner
from touchline.arena.text import printable
from touchline.arena.tournament.blas import one_blas_thread
from touchline.arena.tournament.entrants import Entrant, entrant_of
from touchline.arena.tournament.execution import forfeits
from touchline.arena.tournament.execution.agent_process import AgentProcess, Run
from touchline.arena.tournament.execution.pool import Pool, pool_for
from touchline.arena.tournament.execution.sittings import Games
from touchline.arena.tournament.schedule import Chunk
from touchline.arena.tournament.storage.outcome import Outcome
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import MAX_SEED
from touchline.envs.core.support.processes import DiedError, LateError
from touchline.envs.core.support.release import RELEASE

_LAST_WORDS = 400


class Played(NamedTuple):
    outcome: Outcome
    error_output: dict[str, bytes]
    """By the entrant's name."""


class Tried(NamedTuple):
    entrant: Entrant
    """With what was found out, such as a `refusal`."""
    error_output: bytes = b""


@contextlib.contextmanager
def working(run: Run) -> Iterator[Pool]:
    if run.release != RELEASE:
        raise OptionError(f"a worker has Touchline {RELEASE}, not {run.release}")
    with one_blas_thread(), pool_for(run) as pool:
        yield pool


def _played(run: Run, chunk: Chunk, entrants: dict[int, Entrant], forgives_kills: bool) -> Played:
    with working(run) as pool:
        (games := Games(pool, chunk, entrants, forgives_kills)).play()
        return Played(Outcome.of(games.runner, games.failures), pool.error_output())


def play_chunk(run: Run, chunk: Chunk, entrants: dict[int, Entrant]) -> Played:
    """A kill from outside is no fault of an agent, unless it hits the same games again."""
    with contextlib.suppress(DiedError):
        return _played(run, chunk, entrants, forgives_kills=True)
    return _played(run, chunk, entrants, forgives_kills=False)


def games_against_random(pool: Pool, entrant: Entrant, first: int, games: int) -> Games:
    """For trials, on deals that are no tournament's own."""
    game = pool.run.game
    lineup = 0, *[1] * (game.config.sides - 1)
    chunk = Chunk(lineup, games, MAX_SEED, first_deal=first, serial=first * len(lineup))
    entrants = {0: entrant, 1: entrant_of("random", "random", game, clocked=False)}
    return Games(pool, chunk, entrants, forgives_kills=False)


def _loaded(pool: Pool, entrant: Entrant) -> AgentProcess:
    pool.reserve(set())
    return pool.process(entrant, 0, seed=0)


def _refused(pool: Pool, entrant: Entrant, failure: Exception) -> Tried:
    output, cause = pool.error_output().get(entrant.entry.name, b""), str(failure)
    if isinstance(failure, DiedError):
        said = " ".join(output.decode(errors="replace").split())
        cause = f"it ended with {failure}{said and ', after: '}{printable(said, _LAST_WORDS)}"
    return Tried(replace(entrant, refusal=cause or "it stopped answering"), output)


def try_loading(run: Run, entrant: Entrant) -> Tried:
    """Whether an entrant loads here, and is still the one that its entry describes."""
    with working(run) as pool:
        try:
            _loaded(pool, entrant)
        except (OptionError, DiedError) as failure:
            return _refused(pool, entrant, failure)
        return Tried(entrant, pool.error_output().get(entrant.entry.name, b""))


def _reason_to_retire(pool: Pool, entrant: Entrant) -> str | None:
    for deal in range(forfeits.MAX_STOPPAGES):
        (games := games_against_random(pool, entrant, deal, 1)).play()
        if (failure := games.failures.get(0)) is None or failure.fault not in forfeits.STOPPAGES:
            return None
    return failure and f"{failure.detail}, in all {forfeits.MAX_STOPPAGES} trial games"


def try_playing(run: Run, entrant: Entrant) -> Tried:
    """A new entrant with its fingerprint; retired if its process survives no trial game."""
    with working(run) as pool:
        try:
            _loaded(pool, entrant)
            retired = _reason_to_retire(pool, entrant)
            found = {"retired": retired, "fingerprint": _loaded(pool, entrant).fingerprint()}
        except (OptionError, DiedError, LateError) as failure:
            return _refused(pool, entrant, failure)
        tried = replace(entrant, entry=entrant.entry.model_copy(update=found))
        return Tried(tried, pool.error_output().get(entrant.entry.name, b""))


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
