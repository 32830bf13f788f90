"""What a batch's states, views and copies cost, and a step of `SelfPlay`, in steps of a batch.

Run it as `python -m touchline.benchmarks.batch_calls`.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

from touchline.agents.training import SelfPlay
from touchline.envs.catalog import loadable_games
from touchline.envs.core.batch import Batch
from touchline.envs.core.game import AnyGame

GAMES, COPIES, ROUNDS = 1024, 8, 31


def _seconds(call: Callable[[], object]) -> float:
    call()  # the first would pay for what the other calls did to the processor's caches
    start = time.process_time()
    call()
    return time.process_time() - start


def costs(game: AnyGame, rounds: int = ROUNDS) -> dict[str, float]:
    """Each call's median cost for one game or copy, timed in turns with `step(sample())`."""
    batch = Batch(game, GAMES, seed=0)
    batch.reset()
    batch.playout(3000)
    calls: dict[str, tuple[Callable[[], object], int]] = {
        "state": (batch.state, 1),
        "observe": (lambda: batch.observe(0), 1),
        "clone": (batch.clone, 1),
        "determinize": (lambda: batch.determinize(COPIES, seed=0), COPIES),
    }
    ratios: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, (call, count) in calls.items():
            step = _seconds(lambda: batch.step(batch.sample()))
            ratios[name].append(_seconds(call) / count / step)
    return {name: statistics.median(values) for name, values in ratios.items()}


def self_play_cost(game: AnyGame, size: int, rounds: int = ROUNDS) -> float:
    """With its views and its transitions. Choosing the random moves is left out on both sides."""
    play, batch, ratios = (
        SelfPlay(game, size, seed=0, teacher="random"),
        Batch(game, size, seed=0),
        [],
    )
    batch.reset()
    for _ in range(400):  # so that the games end at different times
        play.step(play.advice())
        batch.step(batch.sample())

    def spent(choose: Callable[[], Any], step: Callable[[Any], object]) -> float:
        seconds = 0.0
        for _ in range(8):
            actions, start = choose(), time.process_time()
            step(actions)
            seconds += time.process_time() - start
        return seconds

    for _ in range(rounds):
        ours = spent(play.advice, lambda actions: (play.step(actions), play.observation))
        ratios.append(ours / spent(batch.sample, batch.step))
    return statistics.median(ratios)


if __name__ == "__main__":
    for kind in loadable_games():
        default = kind.with_options()
        largest = [kind.with_options(players=size) for size in kind.table_sizes[1:][-1:]]
        for one in (default, *largest):
            figures = "  ".join(f"{name} {cost:.1f}" for name, cost in costs(one).items())
            print(f"{one.versioned_name()} at {one.seats} seats:  {figures}", flush=True)
        figures = "  ".join(f"{n:,} games {self_play_cost(default, n):.1f}" for n in (GAMES, 4096))
        print(f"{default.versioned_name()} in SelfPlay:  {figures}", flush=True)
