"""Rate any number of agents, with intervals, replays and a report."""

import argparse
import contextlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from touchline.agents.registry import AGENT_FORMS
from touchline.agents.registry.versions import game_for
from touchline.arena.text import printable
from touchline.arena.tournament.entrants import LoadError
from touchline.arena.tournament.execution.workers import MAX_WORKERS, dask_cluster
from touchline.arena.tournament.run import (
    EXECUTOR_WORKERS,
    GAMES,
    MOVE_SECONDS,
    how_to_go_on,
    run_tournament,
)
from touchline.arena.tournament.storage import folder as files
from touchline.cli import arguments as shared
from touchline.cli.json_output import print_json
from touchline.cli.terminal import print_table, progress_bar
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.words import counted

EXAMPLE = "touchline tournament card_battler random heuristic search --games 200 --out out/cup"
_MOST_IN_PAIRWISE, _MOST_VERDICTS = 10, 50
_SWITCHES = {
    "--resume": "go on with the tournament in DIR, or start it if there is none",
    "--add": "enter more agents or games into the tournament in DIR, and play only what is new",
    "--skip-broken": "leave out the agents that cannot be loaded, and let the others play",
    "--gauntlet": "the first AGENT meets each of the others, and they do not meet",
    "--mixed-partners": "in two against two, pair different agents, not each with itself",
    "--stop-early": "end a pairing once a sequential test has decided it",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=shared.GAME_HELP)
    agents = parser.add_argument(
        "agents",
        nargs="+",
        default=[],
        metavar="AGENT",
        help=f"{AGENT_FORMS}; a training run's folder enters its snapshots",
    )
    agents.required = False  # for more games alone; with "*", no flag could come before an agent
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument(
        "--games", type=int, metavar="N", help=f"a pairing, in all (default: {GAMES})"
    )
    parser.add_argument(
        "--workers",
        type=int,
        metavar="W",
        help="local processes (default: 1); with --scheduler, the workers to keep busy",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    for switch, meaning in _SWITCHES.items():
        parser.add_argument(switch, action="store_true", default=None, help=meaning)
    parser.add_argument(
        "--margin",
        type=shared.positive,
        metavar="M",
        help="also stop early at a score within M of 0.5, or in a gauntlet above 0.5 - M",
    )
    parser.add_argument(
        "--move-timeout",
        type=shared.positive,
        metavar="S",
        help=f"seconds for a move before it forfeits (default: {MOVE_SECONDS} for your own agents)",
    )
    parser.add_argument(
        "--game-clock",
        type=shared.positive,
        metavar="S",
        help="seconds that a seat has for all its moves in a game (default: no limit)",
    )
    parser.add_argument("--anchor", metavar="AGENT", help="rate this agent 0 (default: the mean)")
    shared.add_game_options(parser)
    parser.add_argument(
        "--seed", type=int, help="fixes all chance (default: a fresh one, which DIR keeps)"
    )
    shared.add_json(parser)


class _Meter:
    """Moves the progress bar, and times the games that this run plays."""

    def __init__(self, advance: Callable[..., None]) -> None:
        self._advance = advance
        self._started: float | None = None
        self.earlier = self.done = 0
        self.seconds = 0.0

    def __call__(self, done: int, total: int) -> None:
        if self._started is None:
            self._started, self.earlier = time.perf_counter(), done
        self._advance(done - self.done, total)
        self.done, self.seconds = done, time.perf_counter() - self._started

    def in_words(self, decisions_a_game: float) -> str:
        games, earlier = self.done - self.earlier, f"{self.earlier:,} were already stored. "
        if not games:
            return f"Played no new games: all {earlier.strip()}"
        rate = games / self.seconds
        return (
            f"Played {counted(games, 'game')} in {self.seconds:,.1f} s: {rate:,.0f} games and "
            f"{rate * decisions_a_game:,.0f} decisions a second. {earlier * (self.earlier > 0)}"
        ).strip()


def _print_standings(title: str, standings: dict[str, Any]) -> None:
    agents = standings["agents"]
    rows = [
        (
            str(rank),
            agent["name"],
            f"{round(agent['rating']):+,}",
            f"{round(agent['low']):+,} to {round(agent['high']):+,}",
            f"{agent['score']:.3f}",
            f"{agent['games']:,}",
            f"{agent['first']:.0%}",
            f"{agent['nash']:.0%}",
        )
        for rank, agent in enumerate(agents, 1)
    ]
    columns = ("", "Agent", "Rating", "95% interval", "Score", "Games", "First", "Nash")
    heading = f"{title}: {counted(standings['games'], 'game')}, seed {standings['seed']}"
    print_table(heading, columns, rows, 2)
    if 2 < len(agents) <= _MOST_IN_PAIRWISE:
        cells = [[f"{c['score']:.2f}" if c else "" for c in row] for row in standings["pairwise"]]
        print_table(
            "The row's score against the column",
            ("", "Agent", *(row[0] for row in rows)),
            [(*row[:2], *scores) for row, scores in zip(rows, cells, strict=True)],
            2,
        )
    for forfeit in standings["forfeits"]:
        games = counted(forfeit["games"], "game")
        print(
            f"{forfeit['name']} forfeited {games}, as game {forfeit['game']}: {forfeit['reason']}"
        )
    for agent in standings["left_out"]:
        print(f"{agent['name']} was left out: {agent['reason']}")
    if standings["margin"] and len(standings["verdicts"]) <= _MOST_VERDICTS:
        print_table(
            f"The sequential test, with a margin of {standings['margin']:g}",
            ("Agent", "Against", "Verdict"),
            [(v["name"], v["rival"], v["verdict"] or "undecided") for v in standings["verdicts"]],
            3,
        )
    if standings["stopped_early"]:
        print(f"Stopped early: {standings['stopped_early']} of {standings['tables']}.")


def run(arguments: argparse.Namespace) -> None:
    folder, resume, add = Path(arguments.out), bool(arguments.resume), bool(arguments.add)
    stored = files.stored_game(folder, resume or add)
    options = files.stored_options(folder, game_for(arguments.game, arguments.agents, stored), add)
    game = shared.chosen_game(arguments, arguments.agents, stored, planned=options)
    known = len(files.read_plan(folder).agents) if add and stored else None
    workers, executor = arguments.workers, None
    with contextlib.ExitStack() as stack:
        if arguments.scheduler is not None:
            executor, threads = stack.enter_context(dask_cluster(arguments.scheduler))
            if workers is None:
                workers = min(max(threads, EXECUTOR_WORKERS), MAX_WORKERS)
            if not threads:
                print("The cluster has no workers yet; waiting for them.", file=sys.stderr)
        meter = _Meter(stack.enter_context(progress_bar("Playing", None)))
        try:
            standings = run_tournament(
                game,
                arguments.agents,
                arguments.out,
                games=arguments.games,
                seed=arguments.seed,
                gauntlet=arguments.gauntlet,
                mixed_partners=arguments.mixed_partners,
                stop_early=arguments.stop_early,
                margin=arguments.margin,
                move_timeout=arguments.move_timeout,
                game_clock=arguments.game_clock,
                skip_broken=bool(arguments.skip_broken),
                anchor=arguments.anchor,
                resume=resume,
                add=add,
                workers=workers,
                executor=executor,
                progress=meter,
            )
        except LoadError as failure:
            if len(failure.lines) == 1:
                raise
            print(*failure.lines, sep="\n", file=sys.stderr)  # one line would be cut short
            raise OptionError(failure.summary) from None
        except KeyboardInterrupt:
            if meter.done:
                print(f"{meter.done:,} games are stored; {how_to_go_on(add)}.", file=sys.stderr)
            raise
    if arguments.json:
        print_json(standings)
        return
    _print_standings(game.title, standings)
    if known is not None and arguments.agents:
        new = ", ".join(files.read_plan(folder).names[known:])
        why = "" if standings["left_out"] else ": the tournament has all that you named"
        print(f"Added {new}." if new else f"Added no agent{why}.")
    print(meter.in_words(standings["decisions_per_game"]))
    if (folder / files.LOGS).is_dir():
        print(f"Error output: {printable(str(folder / files.LOGS), 4096)}")
    print(f"Report: {printable(str(Path(arguments.out, files.REPORT)), 4096)}")
