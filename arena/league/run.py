"""A league from its arguments to its folder."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from touchline.agents.registry import load_agent
from touchline.agents.training.checkpoint import held_to, stored_progress
from touchline.agents.training.opponents import baselines, opponents_of
from touchline.agents.training.plan import Plan, make_plan
from touchline.agents.training.settings import SELF
from touchline.agents.training.workers.count import checked_workers
from touchline.arena.league import record
from touchline.arena.league.draws import pool_of
from touchline.arena.league.generation import CURVE_GAMES, Running, StoppedError
from touchline.arena.league.record import Draw, League, Rules, read_league
from touchline.arena.tournament.plan import MAX_AGENTS
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra
from touchline.envs.core.support.folder_lock import locked
from touchline.envs.core.support.validation import path_of

SELF_PLAY, EXPLOITING, GAMES = 0.8, 0.1, 100
_MINUTES_A_GENERATION, _STEPS_A_GENERATION = 2, 20_000_000
"""Each generation deals all games afresh, and learns little until they are at all stages again."""
_FEWEST_BY_DEFAULT, _MOST_BY_DEFAULT = 2, 12
_FILES = record.RECORD, record.REPORT, record.POLICY
_FOLDERS = record.MEMBERS, record.RUNS, record.TOURNAMENT


def _fitting_generations(plan: Plan) -> int:
    fitting = (plan.minutes or 0) / _MINUTES_A_GENERATION + (plan.steps or 0) / _STEPS_A_GENERATION
    return min(max(math.ceil(fitting), _FEWEST_BY_DEFAULT), _MOST_BY_DEFAULT)


def _founded(
    game: AnyGame, asked: dict[str, Any], members: Sequence[str], **training: Any
) -> League:
    first = opponents_of(members or baselines(game)[-1], game)
    if any(one.name == SELF or one.function for one in first):
        raise OptionError("a league's first members must be agents' names, and not self")
    # The defaults follow from whether the main policy meets itself.
    given = [(one.as_given, one.weight) for one in first] + [SELF] * bool(asked["self_play"])
    plan = make_plan(game, opponent=given, evaluation_games=CURVE_GAMES, **training)
    own = {
        "opponents": {one.name: one.weight for one in first},
        "opponents_as_given": tuple(one.as_given for one in first),
    }
    plan = plan.model_copy(update=own)
    if asked["generations"] is None:
        asked = asked | {"generations": _fitting_generations(plan)}
    rules = Rules.checked(asked, OptionError, "league")
    league = League(rules=rules, plan=plan, next_pool=pool_of(plan.opponents, rules, len(first)))
    if (size := len(first) + len(league.members(rules.generations))) > MAX_AGENTS:
        raise OptionError(f"the league would have {size} members, over the limit of {MAX_AGENTS}")
    return league


def _league_in(folder: Path, wanted: League, resume: bool) -> League:
    """The plan is always the caller's, so that no stored file names code to run."""
    if (stored := read_league(folder)) is None:
        for name in (name for name in (*_FILES, *_FOLDERS) if (folder / name).exists()):
            raise OptionError(
                f"{str(folder)!r} holds no league, but already holds {name}; choose another folder"
            )
        return wanted
    if not stored.generations and stored_progress(folder / record.MAIN_RUN) is None:
        return wanted  # it was refused or killed before it had anything to lose
    if not resume:
        raise OptionError(
            f"{str(folder)!r} already holds a league; choose another folder, or go on with --resume"
        )
    plan = held_to(stored.plan, wanted.plan)
    if cause := stored.mismatch(wanted.model_copy(update={"plan": plan})):
        raise OptionError(f"cannot resume: the league in {str(folder)!r} has {cause}")
    league = stored.model_copy(
        update={"plan": plan.model_copy(update={"settings": stored.plan.recipe.values()})}
    )
    if not {*league.next_pool} <= {SELF, *plan.opponents, *league.members(len(league.generations))}:
        raise OptionError(f"{str(folder / record.RECORD)!r} is damaged: its pool names no member")
    return league


def run_league(
    game: AnyGame,
    out: str | os.PathLike[str],
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    generations: int | None = None,
    draw: Draw = "win_rate",
    self_play: float = SELF_PLAY,
    exploiting: float = EXPLOITING,
    games: int = GAMES,
    members: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    init: str | None = None,
    teacher: str | None = None,
    network: str | None = None,
    command: str = "",
    resume: bool = False,
    workers: int = 1,
    threads: int = 1,
    device: str = "cpu",
    clock: Callable[[], float] = time.monotonic,
    watch: Callable[[League, float], object] | None = None,
    stop: Callable[[], bool] | None = None,
) -> League:
    """Train a main policy against itself and a population, which gains its exploiters and itself.

    Args:
        game: The game, with its options.
        out: The league's folder. Its `policy.npz` is the newest main policy.
        minutes: The time for all the training, without that for rating. Give this or `steps`.
        steps: The decisions that the main policy and the exploiters learn from together.
        seed: Fixes the training and the tournament.
        generations: How often the main policy and an exploiter join the population. By default
            that is once in two minutes or 20 million steps, but from 2 to 12 times.
        draw: How the main policy's opponents are drawn: by `"win_rate"` or by the `"nash"` mixture.
        self_play: The share of the main policy's games that it plays against itself.
        exploiting: The share of the budget that goes to the exploiters.
        games: The games of each pairing in the tournament.
        members: The names of the first members, in place of the heuristic.
        settings: Training settings, as for `make_plan`.
        init: The policy that the main policy starts from.
        teacher: The agent that it imitates at the start, in place of the heuristic.
        network: The network to train, as for `make_plan`.
        command: A note of how the league was started, which its policy files keep.
        resume: Whether to go on with the league that `out` holds, if there is one.
        workers: The processes that share the training and the tournament.
        threads: Each worker's threads in training.
        device: Where the networks learn.
        clock: What `minutes` are measured by.
        watch: Called often with the league so far, and the share of the budget that is used.
        stop: Asked often. Once it returns true, the league saves and ends.

    Returns:
        The league as far as it has come.
    """
    require_extra("train", "a league", "torch", "tensorboard", "matplotlib")
    from touchline.agents.training.learner import checked_device
    from touchline.agents.training.run import train
    from touchline.agents.training.workers.torchrun import launched

    if launched():
        raise OptionError("a league runs on one machine; start it with workers, not with torchrun")
    folder, tell = path_of("a folder for the league", out), watch or (lambda league, done: None)
    asked: dict[str, Any] = {"generations": generations, "draw": draw, "games": games}
    asked |= {"self_play": self_play, "exploiting": exploiting}
    training = {"init": init, "teacher": teacher, "network": network, "settings": settings}
    wanted = _founded(
        game, asked, members, minutes=minutes, steps=steps, seed=seed, command=command, **training
    )
    # What can be refused is refused before the folder holds a league.
    plan = _league_in(folder, wanted, resume).plan
    workers, _ = checked_workers(plan, workers), checked_device(device)
    for name in filter(None, (*plan.opponents, plan.teacher)):
        load_agent(name, game)
    with locked(folder / ".lock", "another league is running", (*_FILES, f"{record.MEMBERS}/*")):
        (league := _league_in(folder, wanted, resume)).write(folder)
        running = Running(
            game,
            league,
            folder,
            partial(
                train,
                game,
                resume=True,
                workers=workers,
                threads=threads,
                device=device,
                clock=clock,
            ),
            workers,
            stop or (lambda: False),
            lambda done: tell(running.league, done),
        )
        with contextlib.suppress(StoppedError):
            while not running.league.is_finished:
                running.add_generation()
                running.advance(len(running.league.generations) / league.rules.generations)
    return running.league
