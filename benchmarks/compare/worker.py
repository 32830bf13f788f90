"""Answers each line, the name of some work, with how much of it is done in a second.

It is run as a script under either install, so it uses only what the first release offered.
"""

import functools
import sys
import time
from collections.abc import Callable

from touchline.arena import Match
from touchline.benchmarks.ours import _games_under_way, aec_loop
from touchline.benchmarks.timing import run_for
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.game import AnyGame

_SECONDS = 0.1


def _batch(game: AnyGame, size: int, threads: int = 1) -> Batch:
    batch = Batch(game, size, 0, threads)
    batch.resume(_games_under_way(game, 0))
    return batch


@functools.cache
def _prepared(game: AnyGame, work: str) -> Callable[[], int]:
    """Each call does some of the work, and returns how many decisions that took."""
    match work.split():
        case ["env"]:
            return aec_loop(GameEnv(game), 0)
        case ["batch", *numbers]:
            batch = _batch(game, *map(int, numbers))
            return lambda: sum(len(batch.step(batch.sample()).seat) for _ in range(4))
        case ["playouts"]:
            few = _batch(game, 16)
            return lambda: (few.playout(500), 500 * few.num_envs)[1]
        case [agent, games]:
            rivals = Match(game, [agent] * game.config.sides, 7)
            return lambda: rivals.play(int(games)).decisions
    raise ValueError(f"unknown work {work!r}")


def main(name: str) -> None:
    game = find_game(name).with_options()
    for line in sys.stdin:
        run = _prepared(game, line.strip())
        began = time.perf_counter()
        done = run()
        if (seconds := time.perf_counter() - began) < _SECONDS:
            done, seconds = run_for(run, _SECONDS)
        print(done / seconds, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
