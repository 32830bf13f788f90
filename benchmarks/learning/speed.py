"""Steps learned from in a second of one core, beside stock MaskablePPO with as many weights.

python -m touchline.benchmarks.learning.speed [GAME ...]
"""

import csv
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, cast

import torch

from touchline.agents import Policy, load_agent
from touchline.agents.training.folder import METRICS, POLICY
from touchline.agents.training.plan import Plan, training_game
from touchline.benchmarks.learning.stock import learn_for, stock_model
from touchline.benchmarks.learning.workers import endless_plan, training_rate
from touchline.benchmarks.timing import ratio_text, spread
from touchline.envs.catalog import BUILT_IN, find_game
from touchline.envs.core.game import AnyGame

ROUNDS, SECONDS = 3, 2.0


def _our_run(game: AnyGame, plan: Plan) -> tuple[float, int]:
    """The rate, for which a decision counts only if its advantage was known, and the weights."""
    with tempfile.TemporaryDirectory() as folder:
        rate = training_rate(game, plan, folder, 1, SECONDS, time.process_time)
        _, *rounds = csv.DictReader(Path(folder, METRICS).read_text("utf-8").splitlines())
        policy = cast(Policy, load_agent(str(Path(folder, POLICY)), game))
    known = statistics.fmean(float(row["train/known_share"]) for row in rounds)
    return rate * known, sum(part.size for part in policy.arrays().values())


def _stock_rate(model: Any) -> float:
    before, seconds = model.num_timesteps, learn_for(model, SECONDS)
    return float((model.num_timesteps - before) / seconds)


def _stock_width(game: AnyGame, weights: int) -> int:
    """Its actor and its critic have two layers each."""
    inputs, outputs = game.layout.size(game.seats), game.actions.total + 1
    return min(range(1, 1024), key=lambda w: abs(w * (2 * (inputs + w + 2) + outputs) - weights))


def compared(name: str) -> str:
    plan = endless_plan(game := training_game(find_game(name).with_options()), seed=0)
    _, weights = _our_run(game, plan)
    same = plan.recipe.algorithm.model_dump(include={"n_epochs", "batch_size"})
    model = stock_model(game, 0, _stock_width(game, weights), **same)
    _stock_rate(model)  # compiles
    rates = [(_our_run(game, plan)[0], _stock_rate(model)) for _ in range(ROUNDS)]
    ours, theirs = (spread(list(side))["median"] for side in zip(*rates, strict=True))
    ratio = ratio_text([a / b for a, b in rates])
    return f"{name}, {weights:,} weights: {ours:,.0f} against {theirs:,.0f} a second, {ratio}"


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name in sys.argv[1:] or BUILT_IN:
        print(compared(name), flush=True)
