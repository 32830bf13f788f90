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
from touchline.agents.registry import as_stored
from touchline.agents.registry.versions import game_for
from touchline.arena.replay import changed_options
from touchline.arena.text import printable
from touchline.arena.tournament.admission import admitted, require_loading
from touchline.arena.tournament.entrants import Agents, labelled
from touchline.arena.tournament.execution.agent_process import Run
from touchline.arena.tournament.execution.dispatch import OnProgress, play_missing
from touchline.arena.tournament.execution.jobs import compile_ahead
from touchline.arena.tournament.execution.workers import MAX_WORKERS, InProcess, LocalProcesses
from touchline.arena.tournament.plan import MAX_GAMES, MAX_MARGIN, PLAN_FILE, Terms, TournamentPlan
from touchline.arena.tournament.planning import founded, grown
from touchline.arena.tournament.reporting.games_csv import write_games
from touchline.arena.tournament.schedule import Schedule
from touchline.arena.tournament.storage import folder as files
from touchline.arena.tournament.storage.logs import Logs
from touchline.arena.tournament.storage.replays import write_samples
from touchline.arena.tournament.storage.store import opened
from touchline.arena.tournament.storage.tally import ChunkTally
from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.envs.core.game import AnyGame, Game
from touchline.envs.core.seeding import checked_seed
from touchline.envs.core.support.files import replacing
from touchline.envs.core.support.release import RELEASE
from touchline.envs.core.support.validation import composed, path_of, whole_number

GAMES = 100
MOVE_SECONDS = 60
EXECUTOR_WORKERS = 32
_MOST_SECONDS = 86_400


def _checked_seconds(noun: str, seconds: Any) -> float | None:
    if seconds is None:
        return None
    is_number = isinstance(seconds, numbers.Real) and not isinstance(seconds, bool)
    if is_number and 0 < seconds <= _MOST_SECONDS:
        return float(seconds)
    raise OptionError(
        f"the {noun} must be above 0 and at most {_MOST_SECONDS:,} s, not {quoted(seconds)}"
    )


def _checked_margin(margin: Any) -> float | None:
    if margin is None:
        return None
    is_number = isinstance(margin, numbers.Real)
    if is_number and 0 < margin < MAX_MARGIN:
        return float(margin)
    raise OptionError(f"the margin must be above 0 and below {MAX_MARGIN}, not {quoted(margin)}")


def _terms(game: AnyGame, growing: Terms | None, **given: Any) -> Terms:
    """A setting that is `None` is that of the tournament that is `growing`, or the default."""
    settings = {
        key: getattr(growing, key, None) if value is None else value for key, value in given.items()
    }
    games, margin = settings["games"], _checked_margin(settings["margin"])
    if margin and given["stop_early"] is False and growing is None:
        raise OptionError("a margin is for the sequential test, so it needs stop_early")
    return Terms(
        game=game.name,
        version=game.version,
        options=changed_options(game),
        game_fingerprint=game_fingerprint(game),
        seed=checked_seed(settings["seed"]),
        games=whole_number("games", GAMES if games is None else games, 1, MAX_GAMES),
        mixed_partners=bool(settings["mixed_partners"]),
        stop_early=bool(margin if settings["stop_early"] is None else settings["stop_early"]),
        margin=margin,
        move_timeout=_checked_seconds("move timeout", settings["move_timeout"]),
        game_clock=_checked_seconds("game clock", settings["game_clock"]),
    )


def _anchor_number(anchor: str | None, names: list[str]) -> int | None:
    if anchor is None:
        return None
    name = printable(composed(str(anchor)))
    agent, mark, copy = name.partition(" #")
    # As it is written, or else the newest version that plays.
    forms = [as_stored(agent, one.partition(" #")[0]) for one in sorted(names, reverse=True)]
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
    """Who plays, and how many of them there are."""
    if workers is None:
        workers = 1 if executor is None else EXECUTOR_WORKERS
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if executor is None:
        return InProcess() if workers == 1 else LocalProcesses(workers), workers
    if not isinstance(executor, Executor):
        raise OptionError(f"executor must be a concurrent.futures.Executor, not {quoted(executor)}")
    return contextlib.nullcontext(executor), workers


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
    games: int | None = None,
    seed: int | None = None,
    gauntlet: bool | None = None,
    mixed_partners: bool | None = None,
    stop_early: bool | None = None,
    margin: float | None = None,
    move_timeout: float | None = None,
    game_clock: float | None = None,
    skip_broken: bool = False,
    anchor: str | None = None,
    resume: bool = False,
    add: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: OnProgress | None = None,
) -> dict[str, Any]:
    """Rate any number of agents, and write their games, standings and a report to a folder.

    Args:
        game: A game, or its name.
        agents: Agents' names, paths and functions, as a list or as a dict by label.
        out: The folder for the results.
        games: How many each pairing has in all. The default is 100.
        seed: By default a fresh one is stored, so that nobody can work out the deals beforehand.
        gauntlet: Whether the first agent meets each of the others, and they do not meet.
        mixed_partners: In two against two, whether different agents are paired.
        stop_early: Whether a pairing ends once a sequential test has decided it.
        margin: Also ends a pairing once the head-to-head score is shown to be within this of 0.5,
            or in a gauntlet above 0.5 less this. It implies `stop_early`.
        move_timeout: The seconds for a move before it forfeits. Your own agents have 60 without it.
        game_clock: The seconds that a seat has for all its moves in a game. By default, any number.
        skip_broken: Whether agents that cannot be loaded are left out, and do not stop the others.
        anchor: The agent that is rated 0. By default the mean is.
        resume: Whether to go on with the tournament that `out` holds.
        add: Whether to enter more agents or games into the tournament that `out` holds, and play
            only what is new. Its settings, baselines and policy files need not be given again.
            Repeating the call finishes an addition that was stopped.
        workers: How many local processes play, or how many workers of `executor` are kept busy.
        executor: Plays in place of local processes, as Dask's does. It is left open.
        progress: Is called with the games counted so far, and the most that there can be.

    Returns:
        What `standings.json` holds.
    """
    folder = path_of("a folder for the tournament", out)
    earlier = files.read_plan(folder) if (folder / files.PLAN).is_file() else None
    if add and not resume and earlier is None:
        raise OptionError(f"{str(folder)!r} holds no tournament to add to; start one without --add")
    growing = earlier if add else None
    if not isinstance(game, Game):
        named = [agent for _, agent in labelled(agents)]
        kind = game_for(game, named, files.stored_game(folder, resume or add))
        game = kind.from_dict(files.stored_options(folder, kind, add))
    if progress is not None and not callable(progress):
        raise OptionError(f"progress must be a function, not {quoted(progress)}")
    progress = progress or (lambda done, total: None)
    terms = _terms(
        game,
        growing,
        seed=earlier.seed if earlier and seed is None else seed,
        games=games,
        mixed_partners=mixed_partners,
        stop_early=stop_early,
        margin=margin,
        move_timeout=move_timeout,
        game_clock=game_clock,
    )
    if growing:
        plan, entrants = grown(growing, terms, game, agents, gauntlet)
        anchor = files.stored_anchor(folder) if anchor is None else anchor
    else:
        plan, entrants = founded(terms, game, agents, bool(gauntlet), earlier)
    anchored = _anchor_number(anchor, plan.names)
    pool, count = _workers(workers, executor)
    in_this_process = isinstance(pool, InProcess) or isinstance(executor, ThreadPoolExecutor)
    if not in_this_process or any(one.remote and not one.refusal for one in entrants):
        _check_importable(game)
    if not growing:
        plan = files.stored_plan(folder, plan, resume) or plan
    game, is_stored = game.with_c_math(plan.c_math), plan == earlier
    token, move_seconds = secrets.token_hex(8), plan.move_timeout or MOVE_SECONDS
    run = Run(token, RELEASE, game, move_seconds, os.getcwd(), plan.game_clock, count)
    with contextlib.ExitStack() as held, pool as players:
        compile_ahead(game, entrants)
        said = dict[str, bytes]()
        if not is_stored:
            plan, entrants, said = admitted(players, run, plan, entrants, growing, skip_broken)
            if plan.left_out:
                anchored = _anchor_number(anchor, plan.names)
        still_ours = held.enter_context(files.claimed(folder))
        held.enter_context(_resumable(add))
        if not growing and (stored := files.stored_plan(folder, plan, resume)):
            plan = stored  # again, now that it cannot change
        else:
            _store_plan(folder, plan, growing)
        store = held.enter_context(opened(folder / files.RESULTS, plan, True, still_ours))
        tally = ChunkTally(Schedule(plan, game), store)
        entrants = [replace(e, entry=entry) for e, entry in zip(entrants, plan.agents, strict=True)]
        if is_stored and (any(entry.fingerprint for entry in plan.agents) or not tally.finished):
            require_loading(players, run, entrants)
        (logs := Logs(folder)).add(said)
        progress(tally.games, tally.most_games)
        at_once = 1 if isinstance(pool, InProcess) else 2 * count
        play_missing(players, at_once, run, entrants, tally, logs, progress)
        return _write_results(folder, tally, anchored)


def _store_plan(folder: Path, plan: TournamentPlan, growing: TournamentPlan | None) -> None:
    """Replacing the plan is the one step that makes an addition, so a kill leaves it whole."""
    if growing:
        if files.read_plan(folder) != growing:
            raise OptionError(f"another run has just added to {str(folder)!r}; try again")
        with opened(folder / files.RESULTS, growing, create=True):
            pass  # the results are sound, and no more than one plan behind the new one
    if plan != growing:
        files.write_text(folder / files.PLAN, PLAN_FILE.dumps(plan.model_dump(mode="json")))


def how_to_go_on(add: bool) -> str:
    return "repeat the command to go on" if add else "go on with --resume"


@contextlib.contextmanager
def _resumable(add: bool) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise OSError(f"{failure}. The stored games are safe; {how_to_go_on(add)}") from failure
