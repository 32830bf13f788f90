"""The bytes and multiply-adds of a network's decision, and its share of the processor's peak.

Run it as `python -m touchline.benchmarks.network`.
"""

import itertools
import statistics
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from touchline.agents.policy.features import LegalFeatures
from touchline.agents.policy.move_scorer import dense, lanes
from touchline.agents.policy.move_scorer.inference import Layers
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.registry import load_agent
from touchline.agents.search.likelihood import self_play_states
from touchline.agents.views import look
from touchline.benchmarks.agents import POLICY, self_play
from touchline.benchmarks.tables import short
from touchline.benchmarks.timing import Key, Workload, measure
from touchline.envs.catalog import BUILT_IN, find_game
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.core.game import AnyGame

ROUNDS, _REPEATS = 5, 100_000


@entry
def _only_multiply_add(numbers: Array) -> int:
    """Enough sums to keep the processor busy, all in registers. Returns the multiply-adds."""
    runs, factor = scratch(dense.TALL_32).runs, numbers[0]
    for part in range(len(runs)):
        lanes.load(runs[part], numbers, 32 * part)
    for _ in range(_REPEATS):
        for part in range(len(runs)):
            lanes.fma_from(runs[part], numbers, 0, factor)
    for part in range(len(runs)):
        lanes.store(runs[part], numbers, 32 * part)
    return _REPEATS * len(runs) * 32


def _through(layers: Layers, signal: NDArray[Any], context: Any = 0) -> tuple[NDArray[Any], int]:
    needed = 0
    for number, (weights, biases) in enumerate(layers):
        signal = np.maximum(signal, 0) if number else signal
        needed += int(np.count_nonzero(signal)) * len(biases)
        signal = signal @ weights + biases + (0 if number else context)
    return signal, needed


def multiply_adds(view: Layers, moves: Layers, features: LegalFeatures) -> float:
    """Of a mean decision, for the inputs that are not zero."""
    context, for_views = _through(view, features.views)
    for_moves = _through(moves, features.moves, context[features.rows])[1]
    return (for_views + for_moves) / len(features.views)


def figures(game: AnyGame, rounds: int = ROUNDS) -> dict[str, str]:
    policy = cast(MoveScorerPolicy, load_agent(POLICY, game))
    states = np.concatenate([*itertools.islice(self_play_states(game, policy, 64, 0), 64)])
    features = policy.read(*look(game, states, states["seat"].astype(np.int64)))
    needed = multiply_adds(policy.view_layers, policy.move_layers, features)
    zeros = np.zeros(128, np.float32)
    works = [
        Workload(Key("", "peak"), lambda: _only_multiply_add(zeros), "multiply-adds"),
        self_play(game, 0),
    ]
    rates = measure(works, rounds, 0.05, lambda done: None)
    peak, match = (np.array(rates[work.key][work.unit]) for work in works)
    weights = sum(matrix.nbytes for matrix, _ in policy.view_layers + policy.move_layers)
    return {
        "legal moves": f"{len(features.moves) / len(states):.1f}",
        "bytes of weights": short(weights),
        "bytes of features": short((features.views.nbytes + features.moves.nbytes) / len(states)),
        "multiply-adds": short(needed),
        "peak a second": short(statistics.median(peak)),
        "share of it in self-play": f"{statistics.median(needed * match / peak):.0%}",
    }


if __name__ == "__main__":
    for name in BUILT_IN:
        found = figures(find_game(name).with_options())
        print(f"{name}:", ", ".join(f"{what} {figure}" for what, figure in found.items()))
