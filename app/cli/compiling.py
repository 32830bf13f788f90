"""Compile the games and their baselines now, on all cores, so that no later run has to."""

import argparse
import contextlib
import itertools
import time
from collections.abc import Iterator, Sequence

from touchline.agents.running.compiling import all_jobs, built_by
from touchline.cli.arguments import GAME_HELP
from touchline.cli.games import usable_games
from touchline.cli.terminal import announce, progress_bar, status_line
from touchline.envs.catalog import find_game
from touchline.envs.core.compiled.cache import Build, shown_by
from touchline.envs.core.compiled.cache_files import failed_saves, folders, writable_folder
from touchline.envs.core.compiled.side_by_side import (
    Job,
    can_fork,
    compile_side_by_side,
    is_compiled,
    usable_cores,
)
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.validation import whole_number

EXAMPLE = "touchline compile card_battler booked"
MAX_WORKERS = 256
_PARTS = {
    "touchline.agents.search": "search",
    "touchline.agents.policy": "network",
    "touchline.agents": "matches",
    "touchline.envs.core.compiled.batch_step": "batch",
    "": "rules",
}
"""What to call an entry point, by the start of its module's name."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"{GAME_HELP} (default: all)")
    parser.add_argument("--workers", type=int, metavar="W", help="processes (default: one a core)")


def _announce(what: str) -> None:
    announce(f"Compiling {what}, once. 'touchline compile' builds everything ahead.")


@contextlib.contextmanager
def _showing(build: Build) -> Iterator[None]:
    """For a compile in this process."""
    part = next(name for start, name in _PARTS.items() if build.module.startswith(start))
    what = part if build.label == build.module else f"{build.label} {part}"
    _announce(what)
    with status_line(f"Compiling {what}"):
        yield


def _compile(jobs: Sequence[Job], workers: int) -> None:
    shown, began = 0, time.monotonic()
    with (
        progress_bar("Compiling", len(jobs)) as advance,
        contextlib.closing(compile_side_by_side(jobs, workers)) as reports,
    ):
        for done, running in reports:
            more = f" and {len(running) - 1} more" if running[1:] else ""
            seconds = time.monotonic() - began
            advance(done - shown, label=f"Compiling {running[0].name}{more}, {seconds:.0f} s")
            shown = done


def _build_for_match(jobs: list[Job]) -> None:
    """Where they cannot be built side by side, the match compiles them as it goes."""
    if can_fork() and usable_cores() > 1:
        lacking = [job for job in jobs if not is_compiled(job)]
        if len(lacking) > 1 and writable_folder():
            _announce(", ".join(dict.fromkeys(job.name for job in lacking)))
            _compile(lacking, usable_cores() + 1)  # or the last job would leave a core idle


@contextlib.contextmanager
def on_demand() -> Iterator[None]:
    """How any other command compiles what it lacks."""
    with shown_by(_showing), built_by(_build_for_match):
        yield


def run(arguments: argparse.Namespace) -> None:
    games = [find_game(name).with_options() for name in dict.fromkeys(arguments.games)]
    games = games or list(usable_games())
    workers = usable_cores() if arguments.workers is None else arguments.workers
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if (folder := writable_folder()) is None:
        tried = " or ".join(quoted(str(one)) for one in folders())
        raise OptionError(f"cannot write the cache to {tried}; set NUMBA_CACHE_DIR to a folder")
    # In turns, so that a game's later jobs find its rules lowered.
    jobs = [job for turn in itertools.zip_longest(*map(all_jobs, games)) for job in turn if job]
    lacking = [job for job in jobs if not is_compiled(job)]
    _compile(lacking, workers)
    with failed_saves() as failures:
        for job in lacking:
            job.use()  # only loads, unless a worker has failed to compile or to store it
            if failures:
                raise OptionError(
                    f"cannot store the compiled code in {failures[0]}; "
                    "make room there, or set NUMBA_CACHE_DIR to another folder"
                )
    names = ", ".join(game.versioned_name() for game in games)
    print(f"{'Compiled' if lacking else 'Already compiled:'} {names}. The cache is {folder}.")
