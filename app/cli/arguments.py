"""Arguments that several commands share."""

import argparse
import math
from typing import Any

from touchline.envs.catalog import find_game, game_names
from touchline.envs.core.config_file import overridden, read_config, value_of
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.validation import folded

GAME_HELP = f"one of {', '.join(game_names())}"


def positive(text: str) -> float:
    """An argument type: a finite number above 0."""
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number above 0, not {quoted(text)}")


def add_game_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a game option, over those of --config; 'touchline list GAME' shows them",
    )
    parser.add_argument("--config", metavar="FILE", help="a TOML file of game options")


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="fixes all chance (default: 0)")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")


def _option_table(setting: str) -> dict[str, Any]:
    path, equals, text = setting.partition("=")
    if not equals or not path.strip():
        raise OptionError(f"--option takes KEY=VALUE, not {quoted(setting)}")
    table = value_of(text)
    for key in reversed(path.split(".")):
        table = {key: table}
    return dict(table)


def chosen_game(arguments: argparse.Namespace, seats: int | None = None) -> AnyGame:
    """The game that the arguments name; `seats` is its table size where they give none."""
    game = find_game(arguments.game)
    table = {} if arguments.config is None else read_config(arguments.config)
    for setting in arguments.option:
        table = overridden(table, _option_table(setting))
    if seats in game.table_sizes[1:] and "players" not in map(folded, table):
        table["players"] = seats
    return game.with_table(table)
