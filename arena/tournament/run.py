"""A tournament from its arguments to its files."""

import contextlib
import json
import numbers
import os
import secrets
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from touchline.agents.fingerprints import game_fingerprint
from touchline.agents.registry import versioned
from touchline.agents.registry.versions import game_for
from touchline.arena.replay import changed_options
from touchline.arena.text import printable
from touchline.arena.tournament import lineups
from touchline.arena.tournament.entrants import Agents, enter, labelled
from touchline.arena.tournament.execution.agent_process import Run
from touchline.arena.tournament.execution.dispatch import OnProgress, play_missing, try_out
from touchline.arena.tournament.execution.jobs import compile_ahead
from touchline.arena.tournament.execution.workers import MAX_WORKERS, InProcess, LocalProcesses
from touchline.arena.tournament.plan import MAX_GAMES, PLAN_FILE, TournamentPlan
from touchline.arena.tournament.reporting.games_csv import write_games
from touchline.arena.tournament.schedule import Schedule
from touchline.arena.tournament.storage import folder as files
from touchline.arena.tournament.storage.replays import write_samples
from touchline.arena.tournament.storage.store import opened
from touchline.arena.tournament.storage.tally import ChunkTally
from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.envs.core.game import AnyGame, Game
from touchline.envs.core.seeding import checked_seed
from touchline.envs.core.support.files import replacing
from touchline.envs.core.support.release import RELEASE
from touchline.envs.core.support.validation import composed, path_of, whole_number

MOVE_SECONDS = 60
EXECUTOR_WORKERS = 32
_MOST_MOVE_SECONDS = 86_400


def _pairings(game: AnyGame, agents: int, challengers: int, mixed: bool) -> list[lineups.Lineup]:
    sides = game.config.sides
    if mixed and (sides, game.seats) != (2, 4):
        raise OptionError("mixed partners need a table of two against two")
    if mixed and (challengers or agents < 4):
        raise OptionError("mixed partners need a round robin of at least 4 agents")
    if challengers == agents:
        raise OptionError("a gauntlet needs agents for the first one to meet")
    if challengers:
        return lineups.gauntlet(agents, sides, challengers)
    return lineups.partnerships(agents) if mixed else lineups.round_robin(agents, sides)


def _checked_timeout(seconds: Any) -> float | None:
    if seconds is None:
        return None
    is_number = isinstance(seconds, numbers.Real) and not isinstance(seconds, bool)
    if is_number and 0 < seconds <= _MOST_MOVE_SECONDS:
        return float(seconds)
    raise OptionError(
        f"the move timeout must be above 0 and at most {_MOST_MOVE_SECONDS:,} s, "
        f"not {quoted(seconds)}"
    )


def _anchor_number(anchor: str | None, names: list[str]) -> int | None:
    if anchor is None:
        return None
    name = printable(composed(str(anchor)))
    agent, mark, copy = name.partition(" #")
    # As it is written; or the newest version; or whichever version plays.
    forms = [versioned(agent, one and one.partition(" #")[0]) for one in (None, *names)]
    for form in (name, *(form + mark + copy for form in forms)):
        if form in names:
            return names.index(form)
    raise OptionError(f"the anchor {quoted(anchor)} is no agent; {suggestion(name, names)}")


def _check_importable(game: AnyGame) -> None:
    """Other processes import a game by its module's name, as its kernels cannot be pickled."""
    places = [f"{part.__module__}:{part.__qualname__}" for part in (type(game), type(game.config))]
    for place in (*places, game.agents or ""):
        if place.startswith("__main__") or "<locals>" in place:
            raise OptionError(
                f"workers and your own agents run in other processes, which cannot import {place}; "
                f"define {game.versioned_name()} at the top of a module, and import it from there"
            )


def _workers(
    workers: int | None, executor: Executor | None
) -> tuple[contextlib.AbstractContextManager[Executor], int]:
    """Who plays, and how many chunks may be under way."""
    if workers is None:
        workers = 1 if executor is None else EXECUTOR_WORKERS
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if executor is None:
        return (InProcess(), 1) if workers == 1 else (LocalProcesses(workers), 2 * workers)
    if not isinstance(executor, Executor):
        raise OptionError(f"executor must be a concurrent.futures.Executor, not {quoted(executor)}")
    return contextlib.nullcontext(executor), 2 * workers


def _write_results(folder: Path, tally: ChunkTally, anchor: int | None) -> dict[str, Any]:
    # SciPy and Jinja are slow to import, and no worker needs them.
    from touchline.arena.tournament.reporting.report import report_page
    from touchline.arena.tournament.reporting.standings import standings_of

    standings = standings_of(tally, anchor)
    files.write_text(folder / files.STANDINGS, json.dumps(standings, indent=2) + "\n")
    with replacing(folder / files.GAMES) as file:
        write_games(file, tally)
    samples = write_samples(folder, tally.schedule, tally.store, standings)
    files.write_text(folder / files.REPORT, report_page(tally.schedule, standings, samples))
    return standings


def run_tournament(
    game: str | AnyGame,
    agents: Agents,
    out: str | os.PathLike[str],
    *,
    games: int = 100,
    seed: int | None = None,
    gauntlet: bool = False,
    mixed_partners: bool = False,
    stop_early: bool = False,
    move_timeout: float | None = None,
    anchor: str | None = None,
    resume: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: OnProgress | None = None,
) -> dict[str, Any]:
    """Rate any number of agents, and write their games, standings and a report to a folder.

    Args:
        game: A game, or its name.
        agents: Agents' names, paths and functions, as a list or as a dict by label.
        out: The folder for the results.
        games: How many are played in each pairing.
        seed: By default a fresh one is stored, so that nobody can work out the deals beforehand.
        gauntlet: Whether the first agent meets each of the others, and they do not meet.
        mixed_partners: In two against two, whether different agents are paired.
        stop_early: Whether a pairing ends once a sequential test has decided it.
        move_timeout: The seconds for a move before it forfeits. Your own agents have 60 without it.
        anchor: The agent that is rated 0. By default the mean is.
        resume: Whether to go on with the tournament that `out` holds.
        workers: How many local processes play, or how many workers of `executor` are kept busy.
        executor: Plays in place of local processes, as Dask's does. It is left open.
        progress: Is called with the games counted so far, and the most that there can be.

    Returns:
        What `standings.json` holds.
    """
    folder = path_of("a folder for the tournament", out)
    if not isinstance(game, Game):
        named = [agent for _, agent in labelled(agents)]
        game = game_for(game, named, files.stored_game(folder, resume)).with_options()
    if progress is not None and not callable(progress):
        raise OptionError(f"progress must be a function, not {quoted(progress)}")
    progress = progress or (lambda done, total: None)
    earlier = files.read_plan(folder) if (folder / files.PLAN).is_file() else None
    entries = earlier.agents if earlier else ()
    entrants, from_first = enter(agents, game, move_timeout is not None, entries)
    challengers = from_first if gauntlet else 0
    plan = TournamentPlan(
        release=RELEASE,
        game=game.name,
        version=game.version,
        options=changed_options(game),
        game_fingerprint=game_fingerprint(game),
        seed=checked_seed(earlier.seed if earlier and seed is None else seed),
        games=whole_number("games", games, 1, MAX_GAMES),
        challengers=challengers,
        mixed_partners=bool(mixed_partners),
        stop_early=bool(stop_early),
        move_timeout=_checked_timeout(move_timeout),
        agents=tuple(entrant.entry for entrant in entrants),
        tables=tuple(_pairings(game, len(entrants), challengers, mixed_partners)),
    )
    anchored = _anchor_number(anchor, plan.names)
    run = Run(secrets.token_hex(8), RELEASE, game, plan.move_timeout or MOVE_SECONDS, os.getcwd())
    pool, at_once = _workers(workers, executor)
    in_this_process = isinstance(pool, InProcess) or isinstance(executor, ThreadPoolExecutor)
    if not in_this_process or any(entrant.remote for entrant in entrants):
        _check_importable(game)
    found = files.stored_plan(folder, plan, resume)
    is_new = found is None
    with contextlib.ExitStack() as held, pool as players:
        compile_ahead(game.with_c_math((found or plan).c_math), entrants)
        if is_new:
            plan = plan.model_copy(update={"agents": tuple(try_out(players, run, entrants, True))})
        still_ours = held.enter_context(files.claimed(folder))
        held.enter_context(_resumable())
        if stored := files.stored_plan(folder, plan, resume):  # again, now that it cannot change
            plan = stored
        else:
            files.write_text(folder / files.PLAN, PLAN_FILE.dumps(plan.model_dump(mode="json")))
        store = held.enter_context(opened(folder / files.RESULTS, plan, True, still_ours))
        tally = ChunkTally(Schedule(plan, game), store)
        run = replace(run, game=tally.schedule.game)
        entrants = [replace(e, entry=entry) for e, entry in zip(entrants, plan.agents, strict=True)]
        if not is_new and (any(entry.fingerprint for entry in plan.agents) or not tally.finished):
            try_out(players, run, entrants, play=False)
        progress(tally.games, tally.most_games)
        play_missing(players, at_once, run, entrants, tally, progress)
        return _write_results(folder, tally, anchored)


@contextlib.contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise OSError(f"{failure}. The stored games are safe; go on with --resume") from failure
