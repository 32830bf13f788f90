"""The time from starting Python to a game's first step."""

import os
import subprocess
import sys
import tempfile
import time
from typing import Any

from touchline.benchmarks.timing import spread
from touchline.envs.core.game import AnyGame

WARM_STARTS = 5
_FIRST_STEP = """
import importlib, os, sys
from touchline.envs.core.aec import GameEnv
env = GameEnv(getattr(importlib.import_module(sys.argv[1]), sys.argv[2]).with_options())
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
os._exit(0)
"""


def _start(game: AnyGame, cache: str) -> float:
    command = [sys.executable, "-c", _FIRST_STEP, game.__module__, type(game).__name__]
    start = time.perf_counter()
    subprocess.run(command, env={**os.environ, "NUMBA_CACHE_DIR": cache}, check=True)
    return time.perf_counter() - start


def start_seconds(game: AnyGame) -> dict[str, Any]:
    """One start with an empty compile cache, then several with the cache that it left."""
    with tempfile.TemporaryDirectory() as cache:
        cold = _start(game, cache)
        return {"cold": cold, "warm": spread([_start(game, cache) for _ in range(WARM_STARTS)])}
