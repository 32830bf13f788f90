"""Train a policy against a growing population of its earlier selves and their exploiters."""

import argparse
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from touchline.agents.registry import AGENT_FORMS
from touchline.agents.training.opponents import opponents_of
from touchline.agents.training.plan import make_plan
from touchline.agents.training.workers.count import fitting_workers
from touchline.arena.league import record
from touchline.arena.league.record import Draw, League, main_name
from touchline.arena.league.run import EXPLOITING, GAMES, SELF_PLAY, run_league
from touchline.cli import arguments as shared
from touchline.cli import signals, training_run
from touchline.cli.json_output import print_json
from touchline.cli.terminal import print_table, progress_bar
from touchline.envs.core.compiled.side_by_side import usable_cores

EXAMPLE = "touchline league booked --minutes 30 --out runs/league"
_START = ("init", "teacher", "network")
_RULES = ("generations", "draw", "self_play", "exploiting", "games")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=shared.GAME_HELP)
    training_run.add_budget(parser)
    parser.add_argument(
        "--generations",
        type=int,
        metavar="N",
        help="how often new members join (default: 2 to 12, by the budget)",
    )
    parser.add_argument(
        "--draw",
        choices=get_args(Draw),
        default="win_rate",
        help="how the main policy's opponents are drawn (default: win_rate)",
    )
    for flag, default, meaning in (
        ("--self-play", SELF_PLAY, "of the main policy's games that are against itself"),
        ("--exploiting", EXPLOITING, "of the budget that the exploiters get"),
    ):
        words = f"the share {meaning} (default: {default})"
        parser.add_argument(flag, type=float, default=default, metavar="SHARE", help=words)
    shared.add_count(parser, "--games", GAMES, "the games of a pairing in the tournament")
    parser.add_argument(
        "--member",
        action="append",
        default=[],
        metavar="AGENT",
        help=f"a first member, in place of heuristic; may be repeated: {AGENT_FORMS}",
    )
    training_run.add_start(parser)
    training_run.add_settings(parser, None)


class _Watcher:
    """Moves the bar, and prints a line for each generation."""

    def __init__(self, advance: Callable[[float], None]) -> None:
        self.advance, self.done, self.told = advance, 0.0, 0

    def __call__(self, league: League, done: float) -> None:
        self.advance(done - self.done)
        if (count := len(league.generations)) > self.told:
            steps = league.generations[-1].steps
            print(f"{done:4.0%} {main_name(count)} is rated, at {steps:,} steps", file=sys.stderr)
        self.done, self.told = done, count


def _print_generations(title: str, league: League, out: str) -> None:
    rows = [
        (
            main_name(number),
            f"{one.steps:,}",
            f"{one.exploit.found.score:.3f}" if one.exploit else "",
            f"{one.exploit.found.low:.3f} to {one.exploit.found.high:.3f}" if one.exploit else "",
        )
        for number, one in enumerate(league.generations, 1)
    ]
    print_table(f"{title}: a league", ("Member", "Steps", "Its exploiter", "95% interval"), rows, 1)
    network = f",network={league.plan.network}" if league.plan.network_class else ""
    print(f"The agent is {Path(out, record.POLICY)}{network}; see {record.REPORT} beside it.")


def run(arguments: argparse.Namespace) -> None:
    members = [one.name for one in opponents_of(arguments.member or None)]
    agents = [*members, arguments.init, arguments.teacher]
    game = training_run.prepare(arguments, agents, run=record.MAIN_RUN)
    start, rules = ({name: getattr(arguments, name) for name in own} for own in (_START, _RULES))
    keywords = training_run.plan_keywords(arguments, [arguments.game], [*start, *rules, "member"])
    if (workers := arguments.workers) is None:
        workers = fitting_workers(make_plan(game, **start, **keywords), usable_cores())
    keywords["command"] += f" --workers {workers}"
    with signals.noting() as received, progress_bar("Training", 1) as advance:
        league = run_league(
            game,
            arguments.out,
            **keywords,
            **start,
            **rules,
            members=arguments.member,
            resume=arguments.resume,
            workers=workers,
            threads=arguments.threads,
            device=arguments.device,
            watch=_Watcher(advance),
            stop=lambda: bool(received),
        )
    if not league.is_finished:
        done = f"{len(league.generations)} of {league.rules.generations} generations"
        print(f"Saved after {done}; add --resume to go on.", file=sys.stderr)
        raise signals.Stopped(received[0] if received else signal.SIGTERM)
    if arguments.json:
        own = {"game": game.versioned_name(), "policy": str(Path(arguments.out, record.POLICY))}
        print_json(own | league.model_dump(mode="json", include={"rules", "generations"}))
    else:
        _print_generations(game.title, league, arguments.out)
