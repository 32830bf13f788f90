"""Measure throughput, and with --peers that of other libraries in the same run."""

import argparse
from collections.abc import Sequence

from touchline.agents.training.workers.count import MAX_WORKERS
from touchline.cli import arguments as shared
from touchline.cli import charts
from touchline.cli.games import named_game, usable_games
from touchline.cli.json_output import print_json
from touchline.cli.terminal import print_table, progress_bar
from touchline.envs.core.batch.stepping import MAX_ENVS, MAX_THREADS
from touchline.envs.core.seeding import checked_seed
from touchline.envs.core.support.validation import whole_number

EXAMPLE = "touchline bench --peers --chart bench.png"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "game", nargs="?", metavar="GAME", help=f"{shared.GAME_HELP} (default: all)"
    )
    parser.add_argument("--peers", action="store_true", help="needs the extra 'bench'")
    parser.add_argument(
        "--quick", action="store_true", help="one size and thread; no expert, training or start-ups"
    )
    parser.add_argument(
        "--agents", action="store_true", help="with --quick, measure the expert and training too"
    )
    parser.add_argument("--sizes", type=int, nargs="+", metavar="N", help="batch sizes")
    parser.add_argument("--threads", type=int, nargs="+", metavar="N", help="thread counts")
    parser.add_argument(
        "--workers",
        type=int,
        nargs="+",
        metavar="N",
        help="numbers of workers to train with, beside 1 (default: 2, 4, ... up to the cores)",
    )
    parser.add_argument("--rounds", type=int, metavar="N", help="runs of each workload")
    parser.add_argument(
        "--seconds", type=shared.positive, default=0.06, metavar="S", help="a run (default: 0.06)"
    )
    charts.add_chart(parser)
    shared.add_game_options(parser)
    shared.add_seed(parser)
    shared.add_json(parser)


def _counts(name: str, given: Sequence[int], most: int) -> tuple[int, ...]:
    return tuple(sorted({whole_number(name, count, 1, most) for count in given}))


def run(arguments: argparse.Namespace) -> None:
    # The benchmarks import a game and its physics, which the other commands need not wait for.
    from touchline.benchmarks.suite import SIZES, Scope, run_benchmark, thread_counts
    from touchline.benchmarks.tables import notes_of, tables_of

    games = named_game(arguments) or list(usable_games())
    full = Scope(SIZES, thread_counts(), rounds=15, starts=True, workers=thread_counts())
    usual = Scope() if arguments.quick else full
    rounds = usual.rounds if arguments.rounds is None else arguments.rounds
    workers = arguments.workers or [n for n in usual.workers if n <= MAX_WORKERS]
    scope = Scope(
        sizes=_counts("--sizes", arguments.sizes or usual.sizes, MAX_ENVS),
        threads=_counts("--threads", arguments.threads or usual.threads, MAX_THREADS),
        rounds=whole_number("--rounds", rounds, 1, 1000),
        seconds=arguments.seconds,
        starts=usual.starts,
        peers=arguments.peers,
        seed=checked_seed(arguments.seed),
        agents=arguments.agents or not arguments.quick,
        workers=_counts("--workers", [1, *workers], MAX_WORKERS) if workers else (),
    )
    with charts.charting(arguments, "bench", shared.config_files(arguments)) as save:
        with progress_bar("Measuring", None) as progress:
            report = run_benchmark(games, scope, progress)
        if save:
            from touchline.benchmarks.chart import report_figure

            save(report_figure(report))
    if arguments.json:
        print_json(report)
        return
    for table in tables_of(report):
        print_table(*table)
    print("\n".join(notes_of(report)))
