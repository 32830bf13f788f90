"""Try an agent on every kind of decision, and say what is wrong and how fast it is."""

import argparse
import textwrap

from touchline.agents.registry import AGENT_FORMS
from touchline.arena.check import Findings, check_agent
from touchline.arena.text import printable
from touchline.cli import arguments as shared
from touchline.cli.json_output import print_json
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.words import counted

EXAMPLE = 'touchline check card_battler "cmd:node examples/programs/starter.js"'
_MOST_PROBLEMS, _LAST_LINES = 8, 20
_MOST_SECONDS = 86_400


def _seconds(text: str) -> float:
    if (seconds := shared.positive(text)) > _MOST_SECONDS:
        raise argparse.ArgumentTypeError(f"must be at most {_MOST_SECONDS:,}")
    return seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=shared.GAME_HELP)
    parser.add_argument("agent", metavar="AGENT", help=AGENT_FORMS)
    for flag, default, meaning in (
        ("--seconds", 10, "to spend on whole games, at most (default: 10)"),
        ("--move-timeout", 10, "seconds for a move (default: 10)"),
        ("--game-clock", None, "seconds for all its moves in a game (default: no limit)"),
    ):
        parser.add_argument(flag, type=_seconds, default=default, metavar="S", help=meaning)
    shared.add_game_options(parser)
    shared.add_json(parser)


def _print_block(heading: str, lines: list[str]) -> None:
    print(heading)
    print(textwrap.indent("\n".join(printable(line, 1000) for line in lines), "    "))


def _print_problems(findings: Findings) -> None:
    for problem in findings.problems[:_MOST_PROBLEMS]:
        times = f", {problem.count:,} times" * (problem.count > 1)
        print(f"{problem.fault} in {problem.place}{times}: {printable(problem.reason, 1000)}")
    if (more := len(findings.problems) - _MOST_PROBLEMS) > 0:
        print(f"{more} more are in the output of --json.")
    if example := next((problem for problem in findings.problems if problem.view), None):
        print("Each kind of decision comes in mid-game as an episode's first, as after a crash.")
        _print_block(f"The view at the first in {example.place}:", str(example.view).splitlines())
    if lines := findings.error_output.splitlines():
        _print_block("The end of its error output:", lines[-_LAST_LINES:])


def _print_findings(findings: Findings) -> None:
    if findings.games:
        print(
            f"{findings.agent} played {counted(findings.games, 'game')} of {findings.game}, and "
            f"was tried at {counted(findings.kinds, 'kind')} of decision."
        )
    if findings.untried_actions:
        print(f"These actions never came up: {', '.join(findings.untried_actions)}.")
    if findings.seconds_alone is not None:
        print(f"A decision alone takes it {1000 * findings.seconds_alone:,.2f} ms.")
    if findings.decisions_a_second is not None:
        print(
            f"In {findings.batch:,} games at once it makes {findings.decisions_a_second:,.0f} "
            f"decisions a second, and {findings.decisions_a_second_in_all:,.0f} with "
            "Touchline's own work."
        )
    if findings.problems:
        _print_problems(findings)
    else:
        print("Nothing is wrong.")


def run(arguments: argparse.Namespace) -> None:
    game = shared.chosen_game(arguments, [arguments.agent])
    limits = arguments.seconds, arguments.move_timeout, arguments.game_clock
    findings = check_agent(game, arguments.agent, *limits)
    if arguments.json:
        print_json(findings.as_json())
    else:
        _print_findings(findings)
    if findings.problems:
        raise OptionError(f"the check found {counted(len(findings.problems), 'problem')}")
