"""Steps learned from in a second of one core, beside stock MaskablePPO with as many weights.

python -m touchline.benchmarks.learning.speed [GAME ...]
"""

import sys
import time
from typing import Any

import torch

from touchline.agents.training.learner import Learner
from touchline.agents.training.plan import Progress, make_plan, training_game
from touchline.benchmarks.learning.stock import learn_for, stock_model
from touchline.benchmarks.timing import ratio_text, spread
from touchline.envs.catalog import BUILT_IN, find_game
from touchline.envs.core.game import AnyGame
from touchline.envs.core.thread_pool import ONE_THREAD

ROUNDS, SECONDS = 3, 2.0


def _our_rate(learner: Learner) -> float:
    """A decision counts only if its advantage was known."""
    progress, began, known = Progress(plan=learner.plan), time.process_time(), 0.0
    while (seconds := time.process_time() - began) < SECONDS:
        learned = learner.algorithm.learn(progress, lambda: True)
        known += learned.steps * learned.figures["known_share"]
    return known / seconds


def _stock_rate(model: Any) -> float:
    before, seconds = model.num_timesteps, learn_for(model, SECONDS)
    return float((model.num_timesteps - before) / seconds)


def _stock_width(game: AnyGame, weights: int) -> int:
    """Its actor and its critic have two layers each."""
    inputs, outputs = game.layout.size(game.seats), game.actions.total + 1
    return min(range(1, 1024), key=lambda w: abs(w * (2 * (inputs + w + 2) + outputs) - weights))


def compared(name: str) -> str:
    plan = make_plan(game := find_game(name).with_options(), steps=1, settings={"warm_start": 0})
    learner = Learner(game := training_game(game), plan, None, torch.device("cpu"), ONE_THREAD)
    learner.begin(seed=0)
    learner.games.reset(seed=0)
    learner.admit(0, learner.algorithm.policy())
    weights = sum(part.size for part in learner.algorithm.policy().arrays().values())
    same = plan.recipe.algorithm.model_dump(include={"n_epochs", "batch_size"})
    model = stock_model(game, 0, _stock_width(game, weights), **same)
    _, *rates = ((_our_rate(learner), _stock_rate(model)) for _ in range(1 + ROUNDS))
    ours, theirs = (spread(list(side))["median"] for side in zip(*rates, strict=True))
    ratio = ratio_text([a / b for a, b in rates])
    return f"{name}, {weights:,} weights: {ours:,.0f} against {theirs:,.0f} a second, {ratio}"


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name in sys.argv[1:] or BUILT_IN:
        print(compared(name), flush=True)
