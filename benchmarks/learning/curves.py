"""Learning curves from the observation alone, by processor time, as a line of JSON for each point.

python -m touchline.benchmarks.learning.curves GAME MINUTES LEARNER [KEY=VALUE ...]

LEARNER is `MaskablePPO`, or a feature set for our learner, which then imitates nobody.
"""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from touchline.agents import load_agent
from touchline.agents.policy import read_origin
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.folder import SNAPSHOTS
from touchline.agents.training.plan import make_plan, training_game
from touchline.agents.training.run import train
from touchline.agents.views import Agent
from touchline.benchmarks.learning.stock import stock_run
from touchline.envs.catalog import find_game
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.config_file import value_of

STOCK = "MaskablePPO"
SEEDS, POINTS = (1, 2, 3), 4
GAMES, EVALUATION_SEED = 400, 900_000


def our_run(
    game: AnyGame, seed: int, minutes: float, settings: dict[str, Any]
) -> Iterator[tuple[float, int, Agent]]:
    """As `stock_run`."""
    alone = settings | {"warm_start": 0, "guidance": 0}
    plan = make_plan(game, minutes=minutes, seed=seed, evaluation_games=2, settings=alone)
    with tempfile.TemporaryDirectory() as folder:
        train(game, plan, folder, clock=time.process_time)
        snapshots = sorted(Path(folder, SNAPSHOTS).iterdir())
        for point in range(1, POINTS + 1):
            origin = read_origin(path := snapshots[len(snapshots) * point // POINTS - 1])
            yield origin.cpu_seconds or 0, origin.steps, load_agent(str(path), game)


def points(name: str, minutes: float, learner: str, settings: dict[str, Any]) -> Iterator[str]:
    game = find_game(name).with_options()
    heuristic = load_agent("heuristic", game)
    for seed in SEEDS:
        if learner == STOCK:
            run = stock_run(training_game(game), seed, minutes, POINTS)
        else:
            run = our_run(game, seed, minutes, settings | {"features": learner})
        for seconds, steps, agent in run:
            score = evaluate(game, agent, "heuristic", heuristic, GAMES, EVALUATION_SEED).score
            point = {"game": name, "learner": learner, "seed": seed, "seconds": round(seconds, 1)}
            yield json.dumps(point | {"steps": steps, "score": score})


if __name__ == "__main__":
    torch.set_num_threads(1)
    name, minutes, learner, *pairs = sys.argv[1:]
    settings = {key: value_of(value) for key, value in (pair.split("=", 1) for pair in pairs)}
    for line in points(name, float(minutes), learner, settings):
        print(line, flush=True)
