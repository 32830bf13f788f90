"""A tournament's speed beside raw playouts, and its memory as it grows.

python -m touchline.benchmarks.tournament [speed | memory]
"""

import os
import subprocess
import sys
import tempfile
import time

from touchline.arena import run_tournament
from touchline.benchmarks.timing import spread
from touchline.envs.catalog import BUILT_IN, find_game
from touchline.envs.core.batch import Batch
from touchline.envs.core.game import AnyGame

ROUNDS = 5
SECONDS = 4
"""Of raw playouts, whose number of games the tournament then plays."""
_MEASURED = """
import runpy
from touchline.benchmarks.machine import peak_memory
try:
    runpy.run_module("touchline", run_name="__main__")
finally:
    print(peak_memory())
"""


def _tournament_rate(game: AnyGame, games: int) -> float:
    """Decisions a second of the whole call, with the store, the ratings and every file."""
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        standings = run_tournament(game, ["random", "random"], folder, games=games)
    decisions: float = standings["games"] * standings["decisions_per_game"]
    return decisions / (time.perf_counter() - start)


def speed(name: str) -> str:
    game = find_game(name).with_options()
    batch, ratios = Batch(game, 16, seed=0), []
    batch.reset()
    batch.playout(1)
    _tournament_rate(game, 2)  # compiles and imports
    for _ in range(ROUNDS):
        games, decisions, start = 0, 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < SECONDS:
            games += batch.playout(20_000)
            decisions += 20_000 * batch.num_envs
        ratios.append(_tournament_rate(game, games) / (decisions / seconds))
    ratio = "{median:.2f} ({low:.2f} to {high:.2f})".format(**spread(ratios))
    return f"{name}, about {games:,} games: {ratio}"


def memory(name: str, games: int) -> str:
    """The peak resident memory of the command, and the size of what it wrote."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", _MEASURED, "tournament", name, "random", "random"]
        command += ["--games", str(games), "--out", folder]
        peak = int(subprocess.check_output(command).split()[-1])
        sizes = {entry.name: entry.stat().st_size for entry in os.scandir(folder)}
    files = ", ".join(f"{file} {size / 1e6:,.0f} MB" for file, size in sizes.items() if size > 1e6)
    return f"{name}, {games:,} games: peak {peak / 1e6:,.1f} MB; {files}"


if __name__ == "__main__":
    parts = sys.argv[1:] or ["memory", "speed"]
    # Memory comes first: a child's peak starts from that of its parent, which is still small.
    for count in (10**6, 10**7) if "memory" in parts else ():
        print(memory(next(iter(BUILT_IN)), count), flush=True)
    for game_name in BUILT_IN if "speed" in parts else ():
        print(speed(game_name), flush=True)
