"""Train a policy in self-play, or against a pool of agents."""

import argparse

from touchline.agents.registry import AGENT_FORMS
from touchline.agents.training.opponents import opponents_of
from touchline.agents.training.plan import EVALUATION_GAMES, make_plan
from touchline.agents.training.plan_file import PlanFile, read_plan
from touchline.agents.training.recipes import tidied
from touchline.agents.training.settings import SELF
from touchline.cli import arguments as shared
from touchline.cli import training_run
from touchline.cli.json_output import print_json
from touchline.envs.core.errors import OptionError

EXAMPLE = "touchline train card_battler --minutes 2 --out runs/first"
_OWN_FLAGS = ("opponent", "init", "teacher", "network")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", metavar="GAME", help=shared.GAME_HELP)
    parser.add_argument(
        "--plan", metavar="FILE", help="a TOML file that holds a run; the other arguments change it"
    )
    training_run.add_budget(parser, required=False)
    parser.add_argument(
        "--opponent",
        action="append",
        metavar="AGENT",
        help=f"train against this agent: {AGENT_FORMS}, self or a folder of policies; "
        "repeat it for a pool, with weights as in heuristic,weight=3",
    )
    training_run.add_start(parser)
    training_run.add_settings(parser, EVALUATION_GAMES)
    parser.set_defaults(seed=None, eval_games=None, device=None)  # to tell if they were given


def _fill_in(arguments: argparse.Namespace, planned: PlanFile) -> None:
    """What the command line leaves open comes from the plan."""
    has_budget = arguments.minutes is not None or arguments.steps is not None
    passed_over = {"settings", "options", *(("minutes", "steps") if has_budget else ())}
    for name, value in planned.model_dump(exclude=passed_over).items():
        if getattr(arguments, name) is None:
            setattr(arguments, name, value)
    budget = arguments.steps if arguments.minutes is None else arguments.minutes
    for value, flag, key in (
        (arguments.game, "GAME", "game"),
        (budget, "one of the arguments --minutes --steps", "minutes or steps"),
        (arguments.out, "--out", "out"),
    ):
        if value is None:
            raise OptionError(f"{flag} is required, or {key} in the file of --plan")


def run(arguments: argparse.Namespace) -> None:
    planned = PlanFile() if arguments.plan is None else read_plan(arguments.plan)
    _fill_in(arguments, planned)
    pool = [one.name for one in opponents_of(arguments.opponent) if one.name != SELF]
    agents = [*pool, arguments.init, arguments.teacher]
    game = training_run.prepare(arguments, agents, planned.options)
    own = {name: getattr(arguments, name) for name in _OWN_FLAGS}
    keywords = training_run.plan_keywords(arguments, [arguments.game], ["plan", *own])
    keywords["settings"] = tidied(planned.settings) | tidied(keywords["settings"])
    plan = make_plan(game, evaluation_games=arguments.eval_games, **own, **keywords)
    if (progress := training_run.train_to_the_end(game, plan, arguments)) is None:
        return
    if arguments.json:
        print_json(training_run.report(game, progress, arguments.out))
    else:
        training_run.print_scores(game, progress, progress.evaluations[-1].scores)
        training_run.print_files(progress.plan, arguments.out)
