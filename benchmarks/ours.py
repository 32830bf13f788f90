"""Touchline's workloads. All go through the public interface, with sampling and resets timed."""

import random
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.benchmarks.timing import Key, Workload, run_for
from touchline.envs.catalog import distinct_name
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.game import AnyGame, copy_of

STANDARD_SIZE = 1024
_DECISIONS_A_RUN = 20_000
_PLAYOUT_GAMES = 16
_SIDE_BY_SIDE_SECONDS = 0.05


def aec_loop(env: Any, seed: int, decisions: int = 500) -> Callable[[], int]:
    """The usual PettingZoo loop, for our envs and for its own. `step(None)` is not counted."""
    uniform = random.Random(seed).random
    env.reset(seed=seed)

    def run() -> int:
        made = 0
        if not env.agents:
            env.reset()
        for _ in env.agent_iter(decisions):
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            if type(observation) is dict:
                legal = observation["action_mask"].nonzero()[0]
                env.step(legal.item(int(uniform() * len(legal))))
            else:
                env.step(env.action_space(env.agent_selection).sample())
            made += 1
        return made

    return run


def _totals(owner: Batch | GameEnv) -> Callable[[], dict[str, int]]:
    fields = {"games": "deals", **{name: name for name in owner.game.tallies[:1]}}
    return lambda: {unit: int(owner.records[name].sum()) for unit, name in fields.items()}


def _games_under_way(game: AnyGame, seed: int) -> NDArray[Any]:
    """Games at all stages, as in a long run. A new batch would have only openings."""
    batch = Batch(game, 64, seed)
    batch.reset()
    batch.playout(3000)
    snapshots = []
    for _ in range(128):
        batch.playout(29)
        snapshots.append(copy_of(batch.records).view(np.uint8).reshape(batch.num_envs, -1))
    shuffled = np.random.default_rng(seed).permutation(np.concatenate(snapshots))
    return shuffled.reshape(-1).view(game.rules.record)


def _stepping(batch: Batch, threads: int) -> Workload:
    steps = max(1, min(1000, _DECISIONS_A_RUN // batch.num_envs))

    def run() -> int:
        batch.threads = threads
        for _ in range(steps):
            batch.step(batch.sample())
        return steps * batch.num_envs

    key = Key(distinct_name(batch.game), "batch", batch.num_envs, threads)
    return Workload(key, run, totals=_totals(batch))


def _playouts(batch: Batch) -> Workload:
    def run() -> int:
        batch.playout(500)
        return 500 * batch.num_envs

    return Workload(Key(distinct_name(batch.game), "playouts"), run, totals=_totals(batch))


def _side_by_side(batches: Sequence[Batch]) -> Workload:
    """Playouts in threads that share nothing: the most that the machine's cores give together."""
    runs = [_playouts(batch).run for batch in batches]

    def run() -> int:
        with ThreadPoolExecutor(len(runs)) as pool:
            return sum(pool.map(lambda playouts: run_for(playouts, _SIDE_BY_SIDE_SECONDS)[0], runs))

    return Workload(Key(distinct_name(batches[0].game), "playouts", threads=len(batches)), run)


def _floor(game: AnyGame) -> Workload:
    """Only writing as many bytes as a step's observations and masks hold."""
    mask = 0 if game.vector else game.actions.total
    size = game.layout.size(game.seats) * game.layout.dtype.itemsize + mask
    buffer = np.empty(STANDARD_SIZE * size, dtype=np.uint8)

    def run() -> int:
        for value in range(100):
            buffer.fill(value)
        return 100 * STANDARD_SIZE

    return Workload(Key(distinct_name(game), "floor", STANDARD_SIZE), run)


def workloads(
    game: AnyGame, sizes: Sequence[int], threads: Sequence[int], seed: int
) -> Iterator[Workload]:
    env, under_way = GameEnv(game), _games_under_way(game, seed)
    yield Workload(Key(distinct_name(game), "AEC loop"), aec_loop(env, seed), totals=_totals(env))

    def resumed(size: int) -> Batch:
        batch = Batch(game, size, seed)
        batch.resume(under_way)
        return batch

    for size in sizes:
        batch = resumed(size)
        yield from (_stepping(batch, count) for count in threads if count <= size)
    yield _playouts(resumed(_PLAYOUT_GAMES))
    if 2 in threads:
        yield _side_by_side([resumed(_PLAYOUT_GAMES), resumed(_PLAYOUT_GAMES)])
    yield _floor(game)
