"""Arguments that several commands share."""

import argparse
import math
from collections.abc import Iterable, Mapping
from typing import Any

from touchline.agents.registry.versions import StoredGames, game_for
from touchline.envs.catalog import game_names
from touchline.envs.core.config import START_FILE
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.config_file import nested, overridden, read_config, value_of
from touchline.envs.core.support.parsing import parse_json
from touchline.envs.core.support.validation import folded

GAME_HELP = f"one of {', '.join(game_names())}"


def positive(text: str) -> float:
    """An argument type: a finite number above 0."""
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number above 0, not {quoted(text)}")


def add_count(parser: argparse.ArgumentParser, flag: str, default: int, meaning: str) -> None:
    words = f"{meaning} (default: {default:,})"
    parser.add_argument(flag, type=int, default=default, metavar="N", help=words)


def add_pairs(parser: argparse.ArgumentParser, flag: str, meaning: str) -> None:
    """A flag that may be given many times, each with a text for `setting_of`."""
    parser.add_argument(flag, action="append", default=[], metavar="KEY=VALUE", help=meaning)


def add_game_options(parser: argparse.ArgumentParser) -> None:
    meaning = "a game option, over those of --config; 'touchline list GAME' shows them"
    add_pairs(parser, "--option", meaning)
    parser.add_argument("--config", metavar="FILE", help="a TOML file of game options")
    parser.add_argument(
        "--start",
        metavar="DRILL|FILE.json",
        help="begin every game at a drill, or at the position or list of positions in a file",
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="fixes all chance (default: 0)")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="let an output replace a file of another kind"
    )


def config_files(arguments: argparse.Namespace) -> list[str]:
    """The files that the game's options are read from."""
    config = [] if arguments.config is None else [arguments.config]
    return config + [arguments.start] * _is_file(arguments.start)


def names_options(arguments: argparse.Namespace) -> bool:
    return bool(arguments.option) or arguments.config is not None or arguments.start is not None


def _is_file(start: str | None) -> bool:
    return start is not None and start.casefold().endswith(".json")


def _start_of(start: str) -> Any:
    if not _is_file(start):
        return start
    return parse_json(START_FILE.read_bytes(start), START_FILE.subject(start))


def setting_of(flag: str, text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise OptionError(f"{flag} takes KEY=VALUE, not {quoted(text)}")
    return key, value_of(value)


def chosen_game(
    arguments: argparse.Namespace,
    agents: Iterable[object] = (),
    stored: StoredGames | None = None,
    seats: int | None = None,
    planned: Mapping[str, Any] | None = None,
) -> AnyGame:
    """The game that the arguments and files name; `seats` is its table size where none is given.

    The `planned` options give way to those of the arguments.
    """
    game = game_for(arguments.game, agents, stored)
    options = {} if arguments.config is None else read_config(arguments.config)
    options = overridden(planned, options) if planned else options
    for setting in arguments.option:
        options = overridden(options, nested(*setting_of("--option", setting)))
    if arguments.start is not None:
        if any(folded(setting.partition("=")[0]) == "start" for setting in arguments.option):
            raise OptionError("give --start or --option start, not both")
        options = overridden(options, {"start": None}) | {"start": _start_of(arguments.start)}
    if seats in game.table_sizes[1:] and "players" not in map(folded, options):
        options["players"] = seats
    return game.from_dict(options)
