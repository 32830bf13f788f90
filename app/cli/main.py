"""Parsing the command line, and turning bad input into one line and exit status 2."""

import argparse
import contextlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import touchline
from touchline.cli import (
    analyze,
    bench,
    check,
    compare,
    compiling,
    exploit,
    export,
    games,
    ladder,
    league,
    match,
    play,
    record,
    replay,
    signals,
    tournament,
    train,
)
from touchline.cli.json_output import stdout_reserved
from touchline.envs.core.errors import OptionError, TouchlineError, shortened

COMMANDS = {
    "list": games,
    "match": match,
    "check": check,
    "record": record,
    "analyze": analyze,
    "train": train,
    "compare": compare,
    "exploit": exploit,
    "export": export,
    "tournament": tournament,
    "league": league,
    "ladder": ladder,
    "replay": replay,
    "play": play,
    "bench": bench,
    "compile": compiling,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message} (see '{self.prog} --help')")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="touchline",
        description="Reinforcement-learning environments for four football tabletop games.",
        epilog="example: touchline list",
    )
    parser.add_argument("--version", action="version", version=touchline.__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = _parser().parse_args(argv)
        sys.path.append(os.getcwd())  # where a user's own agent is most likely to be
        as_json = getattr(arguments, "json", False)
        output = stdout_reserved(until_exit=argv is None) if as_json else contextlib.nullcontext()
        with signals.interrupting(), output, compiling.on_demand():
            COMMANDS[arguments.command].run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has left, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 1
    except (TouchlineError, OSError) as error:
        print(f"touchline: {shortened(' '.join(str(error).splitlines()), 2000)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as stop:
        print("touchline: interrupted", file=sys.stderr)
        return stop.status if isinstance(stop, signals.Stopped) else 130
    return 0
