"""Compile the games and their baselines now, on all cores, so that no later run has to."""

import argparse
import contextlib
import itertools
from collections.abc import Iterator, Sequence

from touchline.agents.compiling import all_jobs, match_jobs
from touchline.arena.match import Match
from touchline.cli.arguments import GAME_HELP
from touchline.cli.games import usable_games
from touchline.cli.terminal import announce, progress_bar, status_line
from touchline.envs.catalog import find_game
from touchline.envs.core.compiled.cache import Build
from touchline.envs.core.compiled.cache_files import folders, writable_folder
from touchline.envs.core.compiled.side_by_side import (
    Job,
    can_fork,
    compile_side_by_side,
    is_compiled,
    usable_cores,
)
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.validation import whole_number

EXAMPLE = "touchline compile card_battler booked"
MAX_WORKERS = 256
_PARTS = {
    "touchline.agents.search": "search",
    "touchline.agents.network": "network",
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
def showing(build: Build) -> Iterator[None]:
    """For a compile in this process."""
    part = next(name for start, name in _PARTS.items() if build.module.startswith(start))
    what = part if build.label == build.module else f"{build.label} {part}"
    _announce(what)
    with status_line(f"Compiling {what}"):
        yield


def _compile(jobs: Sequence[Job], workers: int) -> None:
    with (
        progress_bar("Compiling", len(jobs), by_itself=False) as advance,
        contextlib.closing(compile_side_by_side(jobs, workers)) as reports,
    ):
        shown = 0
        for done, running in reports:
            advance(done - shown, label=f"Compiling {', '.join(job.name for job in running[:3])}")
            shown = done


def compile_for(match: Match) -> None:
    """What a match lacks, side by side. Where that cannot be done, it compiles as it goes."""
    if not can_fork() or usable_cores() == 1:
        return
    jobs = match_jobs(match.game, zip(match.names, match.agents, strict=True))
    lacking = [job for job in jobs if not is_compiled(job)]
    if len(lacking) > 1 and writable_folder():
        _announce(f"{match.game.name} {', '.join(job.name for job in lacking)}")
        _compile(lacking, usable_cores() + 1)  # or the last job would have all cores to itself


def run(arguments: argparse.Namespace) -> None:
    games = [find_game(name).with_options() for name in dict.fromkeys(arguments.games)]
    games = games or list(usable_games())
    workers = usable_cores() if arguments.workers is None else arguments.workers
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if (folder := writable_folder()) is None:
        tried = " or ".join(quoted(str(one)) for one in folders())
        raise OptionError(f"cannot write the cache to {tried}; set NUMBA_CACHE_DIR to a folder")
    by_game = [
        [job._replace(name=f"{game.name} {job.name}") for job in all_jobs(game)] for game in games
    ]
    # In turns, so that a game's later jobs find its rules lowered.
    jobs = [job for turn in itertools.zip_longest(*by_game) for job in turn if job]
    lacking = [job for job in jobs if not is_compiled(job)]
    _compile(lacking, workers)
    for job in lacking:
        job.use()  # only loads, unless a worker has failed
    names = ", ".join(game.versioned_name() for game in games)
    print(f"{'Compiled' if lacking else 'Already compiled:'} {names}. The cache is {folder}.")
