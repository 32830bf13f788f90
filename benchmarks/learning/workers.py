"""Training's steps a second with each number of workers, and the gain over one worker."""

import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any

from touchline.agents import training
from touchline.agents.training import Plan, Progress, make_plan
from touchline.benchmarks.timing import spread
from touchline.envs.catalog import distinct_name
from touchline.envs.core.game import AnyGame

RUNS, LONGER = 3, 50
"""The most runs of each kind, and how many times as long as a run of another workload one is."""


def endless_plan(game: AnyGame, seed: int, **settings: Any) -> Plan:
    """The game's own settings with no warm start, and a budget that puts off all evaluations."""
    return make_plan(game, steps=10**13, seed=seed, settings={"warm_start": 0} | settings)


def training_rate(
    game: AnyGame,
    plan: Plan,
    folder: str,
    workers: int,
    seconds: float,
    clock: Callable[[], float] = time.monotonic,
) -> float:
    """Over whole rounds of `seconds` in all. The first bears the start-up, and is left out."""
    rounds: list[Progress] = []

    def enough() -> bool:
        return len(rounds) > 1 and rounds[-1].seconds - rounds[0].seconds >= seconds

    training.train(
        game, plan, folder, workers=workers, watch=rounds.append, stop=enough, clock=clock
    )
    first, last = rounds[0], rounds[-1]
    return (last.steps - first.steps) / (last.seconds - first.seconds)


def by_workers(
    game: AnyGame,
    counts: Sequence[int],
    runs: int,
    seconds: float,
    seed: int,
    progress: Callable[[int], object],
) -> list[dict[str, Any]]:
    """The counts take turns, and each gain is over the run with one worker in the same turn."""
    plan, rates = endless_plan(game, seed), {count: list[float]() for count in counts}
    for _ in range(runs):
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                rates[count].append(training_rate(game, plan, folder, count, seconds))
            progress(1)
    return [
        {
            "subject": distinct_name(game),
            "workers": count,
            "steps_per_second": spread(own),
            "gain": spread([rate / alone for rate, alone in zip(own, rates[1], strict=True)]),
        }
        for count, own in rates.items()
    ]
