"""Answers each line, the name of some work, with how much of it is done in a second.

It is run as a script under either install, so it imports only what the first release offered.
"""

import functools
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np

from touchline.agents import make_vec_env
from touchline.arena import Match
from touchline.benchmarks.ours import _games_under_way, aec_loop
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.game import AnyGame

_SECONDS, _COPIES = 0.1, 8
Run = Callable[[], int]


def _batch(game: AnyGame, size: int, threads: int = 1) -> Batch:
    batch = Batch(game, size, 0, threads)
    batch.resume(_games_under_way(game, 0))
    return batch


def _simulations(game: AnyGame) -> Run:
    """Each run searches the same positions."""
    from touchline.benchmarks.agents import _expert

    expert = _expert(game, 0)

    def run() -> int:
        before = expert.totals()["simulations"]
        for _ in range(16):
            expert.run()
        return expert.totals()["simulations"] - before

    return run


def _vec_env(game: AnyGame, size: int) -> Run:
    env = make_vec_env(game, size, seed=0)
    env.reset()
    noise = np.random.default_rng(0).random((16, size, game.actions.total), np.float32) + 1

    def run() -> int:
        for keys in noise:
            env.step((keys * np.stack(env.env_method("action_masks"))).argmax(axis=1))
        return len(noise) * size

    return run


def _run_of(game: AnyGame, words: list[str]) -> Run:
    """Each call does some of the work, and returns how many decisions or copies that made."""
    match words:
        case ["largest", *rest]:
            sizes = game.table_sizes
            return _run_of(game.with_options(players=sizes[-1]) if sizes[1:] else game, rest)
        case ["env"]:
            return aec_loop(GameEnv(game), 0)
        case ["sb3", size]:
            return _vec_env(game, int(size))
        case ["batch", *numbers]:
            batch = _batch(game, *map(int, numbers))
            return lambda: sum(len(batch.step(batch.sample()).seat) for _ in range(4))
        case ["determinize", size]:
            roots = _batch(game, int(size))
            return lambda: roots.determinize(_COPIES, seed=0).num_envs
        case ["playouts"]:
            few = _batch(game, 16)
            return lambda: (few.playout(500), 500 * few.num_envs)[1]
        case ["simulations"]:
            return _simulations(game)
        case [agent, games]:
            rivals = Match(game, [agent] * game.config.sides, 7)
            return functools.partial(_decisions, rivals, iter([2]), int(games))
    raise ValueError(f"unknown work {' '.join(words)!r}")


def _decisions(rivals: Match, first: Iterator[int], games: int) -> int:
    """The first run is there to compile, so it is short."""
    return rivals.play(next(first, games)).decisions


def main(name: str, clock_name: str) -> None:
    game, clock = find_game(name).with_options(), getattr(time, clock_name)
    runs: dict[str, Run] = {}
    for work in map(str.strip, sys.stdin):
        least = _SECONDS * (work in runs)
        if work not in runs:
            runs[work] = _run_of(game, work.split())
        began, done = clock(), 0
        while not done or clock() - began < least:
            done += runs[work]()
        print(done / (clock() - began), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
