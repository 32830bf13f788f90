"""A tournament's speed beside raw playouts, and its memory as it grows.

python -m touchline.benchmarks.tournament [speed | memory]
"""

import functools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from touchline.arena import run_tournament
from touchline.benchmarks.timing import Figure
from touchline.envs.catalog import BUILT_IN, find_game
from touchline.envs.core.batch import Batch
from touchline.envs.core.game import AnyGame

ROUNDS = 5
SECONDS = 4
"""Of raw playouts, whose number of games the tournament then plays."""
_CLOCKS = {"CPU time": time.process_time, "wall clock": time.perf_counter}


def _rates(work: Callable[[], float]) -> dict[str, float]:
    starts = {name: clock() for name, clock in _CLOCKS.items()}
    decisions = work()
    return {name: decisions / (clock() - starts[name]) for name, clock in _CLOCKS.items()}


def _tournament(game: AnyGame, games: int) -> float:
    """The whole call, with the store, the ratings and every file."""
    with tempfile.TemporaryDirectory() as folder:
        standings = run_tournament(game, ["random", "random"], folder, games=games)
    return float(standings["games"] * standings["decisions_per_game"])


def _playouts(batch: Batch, ended: list[int]) -> float:
    decisions, until = 0, time.process_time() + SECONDS
    while time.process_time() < until:
        ended.append(batch.playout(20_000))
        decisions += 20_000 * batch.num_envs
    return decisions


def speed(name: str) -> str:
    game = find_game(name).with_options()
    batch, rounds = Batch(game, 16, seed=0), []
    batch.reset()
    batch.playout(1)
    _tournament(game, 2)  # compiles and imports
    for _ in range(ROUNDS):
        ended: list[int] = []
        raw = _rates(functools.partial(_playouts, batch, ended))
        ours = _rates(functools.partial(_tournament, game, sum(ended)))
        rounds.append({clock: ours[clock] / raw[clock] for clock in _CLOCKS})
    figures = {clock: Figure.of([ratios[clock] for ratios in rounds]) for clock in _CLOCKS}
    ratios = (f"{c} {f.median:.2f} ({f.low:.2f} to {f.high:.2f})" for c, f in figures.items())
    return f"{name}, about {sum(ended):,} games: {', '.join(ratios)}"


def memory(name: str, games: int) -> str:
    """The peak resident memory of the command, and the size of what it wrote."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "touchline", "tournament", name, "random", "random"]
        command += ["--games", str(games), "--out", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"the tournament failed with wait status {status}")
        sizes = {entry.name: entry.stat().st_size for entry in os.scandir(folder)}
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    files = ", ".join(f"{file} {size / 1e6:,.0f} MB" for file, size in sizes.items() if size > 1e6)
    return f"{name}, {games:,} games: peak {peak / 1e6:,.1f} MB; {files}"


if __name__ == "__main__":
    parts = sys.argv[1:] or ["memory", "speed"]
    # Memory comes first: a child's peak starts from that of its parent, which is still small.
    for count in (10**6, 10**7) if "memory" in parts else ():
        print(memory(next(iter(BUILT_IN)), count), flush=True)
    for game_name in BUILT_IN if "speed" in parts else ():
        print(speed(game_name), flush=True)
