"""Play a match, and write every decision to a Parquet file."""

import argparse

from touchline.arena.datasets import Dataset, record
from touchline.cli import arguments as shared
from touchline.cli.match import add_match
from touchline.cli.terminal import progress_bar
from touchline.envs.core.support.outputs import check_apart
from touchline.envs.core.support.words import counted

EXAMPLE = "touchline record champion heuristic heuristic --games 1000 --out games.parquet"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_match(parser, 100)
    parser.add_argument("--out", required=True, metavar="FILE", help="the Parquet file to write")
    parser.add_argument(
        "--state", action="store_true", help="add the whole state, hidden cards included"
    )
    shared.add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    agents, out, games = arguments.agents, arguments.out, arguments.games
    game = shared.chosen_game(arguments, agents, seats=len(agents))
    check_apart(out, shared.config_files(arguments))
    seed, state, overwrite = arguments.seed, arguments.state, arguments.overwrite
    with progress_bar("Recording", games) as progress:
        record(game, agents, out, games, seed, state, progress, overwrite=overwrite)
    print(f"Wrote {counted(len(Dataset(out)), 'decision')} of {counted(games, 'game')} to {out}.")
