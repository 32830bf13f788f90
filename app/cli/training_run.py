"""What the commands that train a policy share: their flags, their progress and their stopping."""

import argparse
import contextlib
import os
import shlex
import signal
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from touchline.agents.training.checkpoint import stored_plan
from touchline.agents.training.folder import POLICY
from touchline.agents.training.plan import Plan, Progress, Score
from touchline.agents.training.workers.count import MOST_BY_DEFAULT, fitting_workers
from touchline.cli import arguments as shared
from touchline.cli import signals
from touchline.cli.terminal import print_table, progress_bar
from touchline.envs.core.batch.stepping import MAX_THREADS
from touchline.envs.core.compiled.side_by_side import usable_cores
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra


def add_budget(parser: argparse.ArgumentParser, required: bool = True) -> None:
    budget = parser.add_mutually_exclusive_group(required=required)
    budget.add_argument("--minutes", type=shared.positive, metavar="M", help="train for this long")
    budget.add_argument(
        "--steps", type=int, metavar="N", help="train on this many decisions: a repeatable run"
    )
    parser.add_argument("--out", required=required, metavar="DIR", help="gets policy.npz, an agent")
    parser.add_argument(
        "--resume", action="store_true", help="go on with this command's run in DIR, or begin it"
    )


def add_start(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--init", metavar="POLICY", help="start from this policy: a file, or pretrained"
    )
    parser.add_argument(
        "--teacher", metavar="AGENT", help="imitate this agent at first (default: heuristic)"
    )
    parser.add_argument(
        "--network", metavar="MODULE:CLASS", help="train a torch network of your own"
    )


def add_settings(parser: argparse.ArgumentParser, evaluation_games: int | None) -> None:
    parser.add_argument(
        "--device", default="cpu", help="where the network learns, such as cuda (default: cpu)"
    )
    parser.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help=f"processes that share the games (default: the usable cores, up to {MOST_BY_DEFAULT};"
        " 1 with --threads or a GPU)",
    )
    parser.add_argument(
        "--threads",
        type=int,
        metavar="N",
        help="for each worker (default: 1 on the CPU, and its share of the cores with a GPU)",
    )
    if evaluation_games is not None:
        meaning = "games against each opponent for a point of the curve"
        shared.add_count(parser, "--eval-games", evaluation_games, meaning)
    meaning = "a training setting, such as ent_coef=0.05; docs/reference/settings.md lists them"
    shared.add_pairs(parser, "--set", meaning)
    shared.add_game_options(parser)
    shared.add_seed(parser)
    shared.add_json(parser)


def prepare(
    arguments: argparse.Namespace,
    agents: Iterable[str | None],
    options: Mapping[str, Any] | None = None,
    run: str = "",
) -> AnyGame:
    """Settle the number of threads. Returns the game, in the version that the files are for.

    `run` is where the training run lies within the folder.
    """
    require_extra("train", "training", "torch", "tensorboard", "matplotlib")
    from touchline.agents.training.workers import torchrun

    if arguments.workers is None:
        # Whoever gives --threads has chosen how many cores to use. Gloo is untried on Windows.
        alone = arguments.threads is not None or arguments.device != "cpu" or os.name == "nt"
        arguments.workers = torchrun.launched() or (1 if alone else None)
    if arguments.threads is None:
        # On the CPU a second thread slows most games, and many times over if a core is busy.
        local = int(os.environ.get("LOCAL_WORLD_SIZE", arguments.workers or 1))
        share = min(max(usable_cores() // max(local, 1), 1), MAX_THREADS)
        arguments.threads = 1 if arguments.device == "cpu" else share
    plan = stored_plan(Path(arguments.out, run), arguments.resume and torchrun.is_first())
    stored = {arguments.out: (plan.origin.game, plan.origin.version)} if plan else {}
    return shared.chosen_game(arguments, agents, stored, planned=options)


def plan_keywords(
    arguments: argparse.Namespace, words: Iterable[str], flags: Iterable[str]
) -> dict[str, Any]:
    """With the command that repeats the run, less the folder: its `words`, and its own `flags`."""
    command = ["touchline", arguments.command, *words]
    names = ["minutes", "steps", *flags, "config", "option", "set", "threads", "seed"]
    for name in names + ["device"] * (arguments.device != "cpu"):
        given = getattr(arguments, name)
        for value in given if isinstance(given, list) else [given]:
            command += [] if value is None else [f"--{name.replace('_', '-')}", str(value)]
    return {
        "minutes": arguments.minutes,
        "steps": arguments.steps,
        "seed": arguments.seed,
        "settings": dict(shared.setting_of("--set", setting) for setting in arguments.set),
        "command": shlex.join(command),
    }


class Watcher:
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


def _with_workers(plan: Plan, arguments: argparse.Namespace) -> tuple[Plan, int]:
    """The default fits the settings, so only now can the plan's command name it."""
    if (workers := arguments.workers) is None:
        stored = stored_plan(Path(arguments.out), arguments.resume)
        workers = fitting_workers(stored or plan, usable_cores())
    origin = plan.origin.model_copy(
        update={"command": f"{plan.origin.command} --workers {workers}"}
    )
    return plan.model_copy(update={"origin": origin}), workers


def train_to_the_end(game: AnyGame, plan: Plan, arguments: argparse.Namespace) -> Progress | None:
    """A signal saves the run, and ends the command. Only the first worker gets the progress."""
    from touchline.agents.training.run import train
    from touchline.agents.training.workers.torchrun import is_first

    plan, workers = _with_workers(plan, arguments)
    bar = progress_bar("Training", 1) if is_first() else contextlib.nullcontext()
    with signals.noting() as received, bar as advance:
        progress = train(
            game,
            plan,
            arguments.out,
            resume=arguments.resume,
            workers=workers,
            threads=arguments.threads,
            device=arguments.device,
            watch=Watcher(advance) if advance else None,
            stop=lambda: bool(received),
        )
    if not is_first():
        return None
    if progress.done < 1:
        print(f"Saved at {progress.done:.0%}; add --resume to go on.", file=sys.stderr)
        raise signals.Stopped(received[0] if received else signal.SIGTERM)  # or to another worker
    return progress


def report(game: AnyGame, progress: Progress, out: str) -> dict[str, Any]:
    return {
        "game": game.versioned_name(),
        "seed": progress.plan.origin.seed,
        "policy": str(Path(out, POLICY)),
        **progress.model_dump(
            mode="json", include={"steps", "seconds", "cpu_seconds", "evaluations"}
        ),
    }


def print_scores(
    game: AnyGame, progress: Progress, scores: Iterable[Score], first: str = "Against"
) -> None:
    rows = [
        (s.opponent, f"{s.games:,}", f"{s.score:.3f}", f"{s.low:.3f} to {s.high:.3f}")
        for s in scores
    ]
    heading = f"{game.title}: {progress.steps:,} steps in {progress.seconds / 60:.1f} minutes"
    print_table(heading, (first, "Games", "Score", "95% interval"), rows, 1)


def print_files(plan: Plan, out: str) -> None:
    network = f",network={plan.network_class}" if plan.network_class else ""
    print(f"The agent is {Path(out, POLICY)}{network}; see curve.png beside it.")
