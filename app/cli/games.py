"""List the games and their baselines, or one game's options, observation and actions."""

import argparse
import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from touchline.agents.game_agents import agents_of
from touchline.agents.registry import VERSIONED, load_agent
from touchline.cli.arguments import GAME_HELP, add_json, chosen_game, names_options
from touchline.cli.json_output import print_json
from touchline.cli.terminal import print_table
from touchline.envs.catalog import find_game, loadable_games
from touchline.envs.core.errors import OptionError, TouchlineError
from touchline.envs.core.game import AnyGame
from touchline.reference import references

EXAMPLE = "touchline list booked"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", metavar="GAME", help=GAME_HELP)
    add_json(parser)


def usable_games(check: Callable[[AnyGame], object] = bool) -> Iterator[AnyGame]:
    """Every version of every game. One package's mistake leaves out its own game alone."""
    for kind in loadable_games():
        try:
            agents_of(kind)
            check(game := kind.with_options())
        except TouchlineError as failure:
            warnings.warn(f"{kind.versioned_name()} is left out: {failure}", stacklevel=1)
        else:
            yield game


def named_game(arguments: argparse.Namespace, *agents: str) -> list[AnyGame]:
    """The game of a command in which GAME may be left out, or none."""
    if arguments.game is None and names_options(arguments):
        raise OptionError("--option, --config and --start need a GAME")
    return [] if arguments.game is None else [chosen_game(arguments, agents)]


def _summary(game: AnyGame) -> dict[str, Any]:
    baselines, strongest = [], agents_of(game).strongest
    for name in VERSIONED:
        with contextlib.suppress(OptionError):
            load_agent(name, game)
            baselines.append(name)
    return {
        "name": game.name,
        "version": game.version,
        "id": f"touchline/{game.name}-v{game.version}",
        "players": list(game.table_sizes),
        "observation": game.layout.size(game.seats),
        "actions": game.actions.total,
        "summary": game.summary,
        "drills": {name: drill.summary for name, drill in game.drills.items()},
        "baselines": baselines,
        "strongest": strongest if strongest in baselines else None,
    }


def _print_summaries(games: list[dict[str, Any]]) -> None:
    columns = ("players", "observation", "actions", "summary")
    sizes, baselines, drills = [], [], []
    for game in games:
        name = f"{game['name']}_v{game['version']}"
        sizes.append([name, *(str(game[column]).strip("[]") for column in columns)])
        baselines.append([name, ", ".join(game["baselines"]), game["strongest"] or ""])
        drills += [[name, *drill] for drill in game["drills"].items()]
    print_table("Games", ["Name", *map(str.capitalize, columns)], sizes)
    print_table("Baselines", ["Game", "Baselines", "Strongest"], baselines)
    if drills:
        print_table("Drills, for --start", ["Game", "Drill", "Task"], drills)


def _list_one(game: AnyGame, as_json: bool) -> None:
    topics = references(game)
    if as_json:
        details = {
            topic: [dict(zip(t.columns, row, strict=True)) for t in tables for row in t.rows]
            for topic, tables in topics.items()
        }
        print_json({**_summary(game), "reference": details})
        return
    _print_summaries([_summary(game)])
    for topic, tables in topics.items():
        for table in tables:
            print_table(f"{topic.capitalize()}. {table.note}", table.columns, table.rows)


def run(arguments: argparse.Namespace) -> None:
    if arguments.game is not None:
        _list_one(find_game(arguments.game).with_options(), arguments.json)
        return
    games = [_summary(game) for game in usable_games()]
    if arguments.json:
        print_json({"games": games})
    else:
        _print_summaries(games)
