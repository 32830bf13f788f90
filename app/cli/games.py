"""List the games, or one game's options, observation and actions."""

import argparse
from typing import Any

from touchline.cli.arguments import GAME_HELP, add_json
from touchline.cli.terminal import print_json, print_table
from touchline.envs.catalog import find_game, loadable_games
from touchline.envs.core.game import AnyGame
from touchline.reference import references

EXAMPLE = "touchline list booked"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", metavar="GAME", help=GAME_HELP)
    add_json(parser)


def _facts(game: AnyGame) -> dict[str, Any]:
    return {
        "name": game.name,
        "id": f"touchline/{game.name}-v{game.version}",
        "players": list(game.table_sizes),
        "observation": game.layout.size(game.seats),
        "actions": game.actions.total,
        "summary": game.summary,
    }


def _list_one(game: AnyGame, as_json: bool) -> None:
    topics = references(game)
    if as_json:
        details = {
            topic: [dict(zip(t.columns, row, strict=True)) for t in tables for row in t.rows]
            for topic, tables in topics.items()
        }
        print_json({**_facts(game), "reference": details})
        return
    print(f"{game.title}: {game.summary}\n")
    for topic, tables in topics.items():
        for table in tables:
            print_table(f"{topic.capitalize()}. {table.note}", table.columns, table.rows)


def run(arguments: argparse.Namespace) -> None:
    if arguments.game is not None:
        _list_one(find_game(arguments.game).with_options(), arguments.json)
        return
    games = [_facts(game.with_options()) for game in loadable_games()]
    if arguments.json:
        print_json({"games": games})
        return
    columns = ("name", "players", "observation", "actions", "summary")
    rows = [[str(facts[column]).strip("[]") for column in columns] for facts in games]
    print_table("Games", [column.capitalize() for column in columns], rows)
