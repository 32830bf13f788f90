"""Train a policy in self-play, or as the best response to one agent."""

import argparse
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from touchline.agents.loading import AGENT_FORMS
from touchline.agents.training.plan import EVALUATION_GAMES, Plan, Progress, make_plan
from touchline.cli import arguments as shared
from touchline.cli import signals
from touchline.cli.json_output import print_json
from touchline.cli.terminal import print_table, progress_bar
from touchline.envs.core.extras import require_extra
from touchline.envs.core.game import AnyGame

EXAMPLE = "touchline train card_battler --minutes 2 --out runs/first"
_CORES = os.cpu_count() or 1
_THREADS = min(4, _CORES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=shared.GAME_HELP)
    budget = parser.add_mutually_exclusive_group(required=True)
    budget.add_argument("--minutes", type=shared.positive, metavar="M", help="train for this long")
    budget.add_argument(
        "--steps", type=int, metavar="N", help="train on this many decisions: a repeatable run"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="gets policy.npz, an agent")
    parser.add_argument(
        "--resume", action="store_true", help="go on with the run that this command began in DIR"
    )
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
    parser.add_argument(
        "--device", default="cpu", help="where the network learns, such as cuda (default: cpu)"
    )
    parser.add_argument(
        "--threads", type=int, metavar="N", help=f"(default: {_THREADS}; with a GPU, all cores)"
    )
    parser.add_argument(
        "--eval-games",
        type=int,
        default=EVALUATION_GAMES,
        metavar="N",
        help=f"games against each opponent in an evaluation (default: {EVALUATION_GAMES})",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a training setting, such as ent_coef=0.05; docs/training.md lists them",
    )
    shared.add_game_options(parser)
    shared.add_seed(parser)
    shared.add_json(parser)


def _command(arguments: argparse.Namespace) -> str:
    """The command that repeats the run, less the folder."""
    words = ["touchline", "train", arguments.game]
    names = [
        "minutes",
        "steps",
        "opponent",
        "init",
        "teacher",
        "network",
        "config",
        "option",
        "set",
        "threads",
        "seed",
    ]
    for name in names + ["device"] * (arguments.device != "cpu"):
        given = getattr(arguments, name)
        for value in given if isinstance(given, list) else [given]:
            words += [] if value is None else [f"--{name}", str(value)]
    return shlex.join(words)


def _plan(game: AnyGame, arguments: argparse.Namespace) -> Plan:
    return make_plan(
        game,
        minutes=arguments.minutes,
        steps=arguments.steps,
        seed=arguments.seed,
        opponent=arguments.opponent,
        evaluation_games=arguments.eval_games,
        settings=dict(shared.setting_of("--set", setting) for setting in arguments.set),
        command=_command(arguments),
        init=arguments.init,
        teacher=arguments.teacher,
        network=arguments.network,
    )


class _Watcher:
    """Moves the bar, and prints a line for each evaluation."""

    def __init__(self, advance: Callable[[float], None]) -> None:
        self.advance, self.done = advance, 0.0

    def __call__(self, progress: Progress) -> None:
        self.advance(progress.done - self.done)
        self.done = progress.done
        for latest in progress.evaluations[-1:]:
            if latest.seconds == progress.seconds:
                scores = ", ".join(f"{s.score:.3f} against {s.opponent}" for s in latest.scores)
                print(f"{self.done:4.0%} {latest.steps:>11,} steps: {scores}", file=sys.stderr)


def _report(game: AnyGame, progress: Progress, policy: Path) -> dict[str, Any]:
    return {
        "game": game.versioned_name(),
        "seed": progress.plan.origin.seed,
        "policy": str(policy),
        **progress.model_dump(
            mode="json", include={"steps", "seconds", "cpu_seconds", "evaluations"}
        ),
    }


def _print_result(game: AnyGame, progress: Progress, policy: Path) -> None:
    rows = [
        (s.opponent, f"{s.games:,}", f"{s.score:.3f}", f"{s.low:.3f} to {s.high:.3f}")
        for latest in progress.evaluations[-1:]
        for s in latest.scores
    ]
    heading = f"{game.title}: {progress.steps:,} steps in {progress.seconds / 60:.1f} minutes"
    print_table(heading, ("Against", "Games", "Score", "95% interval"), rows, 1)
    network = progress.plan.network
    print(
        f"The agent is {policy}{f',network={network}' if network else ''}; see curve.png beside it."
    )


def run(arguments: argparse.Namespace) -> None:
    require_extra("train", "training", "torch", "sb3_contrib", "tensorboard", "matplotlib")
    from touchline.agents.training.checkpoint import stored_game
    from touchline.agents.training.folder import POLICY
    from touchline.agents.training.run import MAX_THREADS, train

    if arguments.threads is None:
        arguments.threads = _THREADS if arguments.device == "cpu" else min(_CORES, MAX_THREADS)
    stored = stored_game(Path(arguments.out), arguments.resume)
    game = shared.chosen_game(
        arguments, [arguments.opponent, arguments.init, arguments.teacher], stored
    )
    plan = _plan(game, arguments)
    with signals.noting() as received, progress_bar("Training", 1) as advance:
        progress = train(
            game,
            plan,
            arguments.out,
            resume=arguments.resume,
            threads=arguments.threads,
            device=arguments.device,
            watch=_Watcher(advance),
            stop=lambda: bool(received),
        )
    if progress.done < 1:
        print(f"Saved at {progress.done:.0%}; add --resume to go on.", file=sys.stderr)
        raise signals.Stopped(received[0])
    policy = Path(arguments.out) / POLICY
    if arguments.json:
        print_json(_report(game, progress, policy))
    else:
        _print_result(game, progress, policy)
