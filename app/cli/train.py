"""Train a policy in self-play, or as the best response to one agent."""

import argparse

from touchline.agents.registry import AGENT_FORMS
from touchline.agents.training.plan import EVALUATION_GAMES, make_plan
from touchline.cli import arguments as shared
from touchline.cli import training_run
from touchline.cli.json_output import print_json

EXAMPLE = "touchline train card_battler --minutes 2 --out runs/first"
_OWN_FLAGS = ("opponent", "init", "teacher", "network")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=shared.GAME_HELP)
    training_run.add_budget(parser)
    parser.add_argument(
        "--opponent", metavar="AGENT", help=f"train against this agent alone: {AGENT_FORMS}"
    )
    parser.add_argument(
        "--init", metavar="POLICY", help="start from this policy: a file, or pretrained_v1"
    )
    parser.add_argument(
        "--teacher", metavar="AGENT", help="imitate this agent at first (default: heuristic)"
    )
    parser.add_argument(
        "--network", metavar="MODULE:CLASS", help="train a torch network of your own"
    )
    training_run.add_settings(parser, EVALUATION_GAMES)


def run(arguments: argparse.Namespace) -> None:
    game = training_run.prepare(arguments, [arguments.opponent, arguments.init, arguments.teacher])
    own = {name: getattr(arguments, name) for name in _OWN_FLAGS}
    plan = make_plan(game, **own, **training_run.plan_keywords(arguments, [arguments.game], own))
    if (progress := training_run.train_to_the_end(game, plan, arguments)) is None:
        return
    if arguments.json:
        print_json(training_run.report(game, progress, arguments.out))
    else:
        training_run.print_scores(game, progress, progress.evaluations[-1].scores)
        training_run.print_files(progress.plan, arguments.out)
