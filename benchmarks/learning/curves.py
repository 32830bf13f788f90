"""Learning curves without imitation, by processor time, as a line of JSON for each point.

python -m touchline.benchmarks.learning.curves GAME MINUTES LEARNER [--workers N] [--seeds S ...]

LEARNER is `MaskablePPO`, or a feature set for our learner.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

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

STOCK = "MaskablePPO"
SEEDS, POINTS = (141, 142, 143), 4
EVALUATION_SEED = 900_000
GAMES = (*(POINTS - 1) * [400], 4000)
"""For each point of our learner. The peer's are all as few as the first, as it plays slowly."""


def our_run(
    game: AnyGame, seed: int, minutes: float, features: str, workers: int
) -> Iterator[tuple[float, int, Agent]]:
    """As `stock_run`."""
    alone = {"features": features, "warm_start": 0, "guidance": 0}
    plan = make_plan(game, minutes=minutes, seed=seed, evaluation_games=2, settings=alone)
    with tempfile.TemporaryDirectory() as folder:
        clock = time.process_time if workers == 1 else time.monotonic
        train(game, plan, folder, workers=workers, clock=clock)
        snapshots = sorted(Path(folder, SNAPSHOTS).iterdir())
        for point in range(1, POINTS + 1):
            origin = read_origin(path := snapshots[len(snapshots) * point // POINTS - 1])
            yield origin.cpu_seconds or 0, origin.steps, load_agent(str(path), game)


def points(name: str, minutes: float, learner: str, workers: int, seed: int) -> Iterator[str]:
    game = find_game(name).with_options()
    heuristic = load_agent("heuristic", game)
    if learner == STOCK:
        run, sizes = stock_run(training_game(game), seed, minutes, POINTS), GAMES[:1] * POINTS
    else:
        run, sizes = our_run(game, seed, minutes, learner, workers), GAMES
    for (seconds, steps, agent), games in zip(run, sizes, strict=True):
        score = evaluate(game, agent, "heuristic", heuristic, games, EVALUATION_SEED + seed).score
        point = {"game": name, "learner": learner, "seed": seed, "seconds": round(seconds, 1)}
        yield json.dumps(point | {"steps": steps, "games": games, "score": score})


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("game")
    parser.add_argument("minutes", type=float)
    parser.add_argument("learner")
    parser.add_argument("--workers", type=int, default=1, help="for our learner")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    given = parser.parse_args()
    if given.learner == STOCK and given.workers != 1:
        parser.error(f"{STOCK} has one worker")
    torch.set_num_threads(1)
    for seed in given.seeds:
        for line in points(given.game, given.minutes, given.learner, given.workers, seed):
            print(line, flush=True)
