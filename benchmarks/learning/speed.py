"""Steps learned from in a second of one core, beside stock MaskablePPO with as many weights.

python -m touchline.benchmarks.learning.speed [GAME ...]

Our learner runs with its defaults, and again with `kept_share=1`, which updates on every decision
as MaskablePPO does. That gets our `batch_size` or a quarter of it, whichever it is faster with.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch

from touchline.agents import Policy, load_agent
from touchline.agents.training.folder import POLICY
from touchline.agents.training.plan import Plan, training_game
from touchline.benchmarks.learning.stock import learn_for, stock_model
from touchline.benchmarks.learning.workers import endless_plan, training_rate
from touchline.benchmarks.timing import ratio_text
from touchline.envs.catalog import BUILT_IN, find_game
from touchline.envs.core.game import AnyGame

ROUNDS, SECONDS = 3, 2.0


def _our_run(game: AnyGame, plan: Plan) -> tuple[float, int]:
    """The rate, and the number of weights."""
    with tempfile.TemporaryDirectory() as folder:
        rate = training_rate(game, plan, folder, 1, SECONDS, time.process_time)
        policy = cast(Policy, load_agent(str(Path(folder, POLICY)), game))
    return rate, sum(part.size for part in policy.arrays().values())


def _stock_rate(model: Any) -> float:
    before, seconds = model.num_timesteps, learn_for(model, SECONDS)
    return float((model.num_timesteps - before) / seconds)


def _stock_width(game: AnyGame, weights: int) -> int:
    """Its actor and its critic have two layers each."""
    inputs, outputs = game.layout.size(game.seats), game.actions.total + 1
    return min(range(1, 1024), key=lambda w: abs(w * (2 * (inputs + w + 2) + outputs) - weights))


def compared(name: str) -> str:
    game = training_game(find_game(name).with_options())
    plans = {
        "defaults": endless_plan(game, 0),
        "every decision": endless_plan(game, 0, kept_share=1),
    }
    settings, (_, weights) = plans["defaults"].settings, _our_run(game, plans["defaults"])
    models = [
        stock_model(
            game, 0, _stock_width(game, weights), n_epochs=settings["n_epochs"], batch_size=size
        )
        for size in (settings["batch_size"], settings["batch_size"] // 4)
    ]
    learn_for(models[0], 1e-3)  # compiles
    model = max(models, key=_stock_rate)
    rounds = [
        [_stock_rate(model), *(_our_run(game, plan)[0] for plan in plans.values())]
        for _ in range(ROUNDS)
    ]
    theirs, *ours = np.transpose(rounds)
    lines = [f"{name}, {weights:,} weights: MaskablePPO {np.median(theirs):,.0f} a second"]
    for label, own in zip(plans, ours, strict=True):
        lines.append(f"  {label}: {np.median(own):,.0f}, {ratio_text(list(own / theirs))}")
    return "\n".join(lines)


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name in sys.argv[1:] or BUILT_IN:
        print(compared(name), flush=True)
