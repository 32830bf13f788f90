"""Digests of floating-point results, which must be the same on every machine.

`python -m tests.same_bits [CASE ...]` prints them, and exits with 1 unless they are those pinned.
"""

import functools
import hashlib
import itertools
import json
import sys

import numpy as np

from tests.games import NAMES
from tests.samples import SAMPLES
from touchline.agents import load_agent
from touchline.agents.policy import load_policy
from touchline.agents.policy.move_scorer import dense
from touchline.agents.policy.move_scorer.inference import draw
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.running.runner import Runner
from touchline.envs.catalog import find_game
from touchline.envs.core.compiled import portable_math, rng
from touchline.envs.core.compiled.cache import entry

PINNED = SAMPLES / "same_bits.json"
BEVELS = {"attacker_bevel": [45, 50, 57.5, 66, 75, 89]}


@entry
def _evaluate(ys, xs, results):
    for index in range(len(ys)):
        y, result = ys[index], results[index]
        result[0], result[1] = portable_math.log(abs(y)), portable_math.exp(y)
        result[2], result[3] = portable_math.cos_sin(y)
        result[4] = portable_math.atan2(y, xs[index])
        result[5] = portable_math.asin(min(max(y, -1.0), 1.0))


def evaluated(ys, xs):
    """Each function's results by its name. All but `atan2` take `ys` alone."""
    results = np.empty((len(ys), 6))
    _evaluate(np.array(ys, dtype=float), np.array(xs, dtype=float), results)
    return dict(zip(("log", "exp", "cos", "sin", "atan2", "asin"), results.T, strict=True))


def uniform(seed, *shape):
    """From -1 to 1, by our own generator, since NumPy's may change between its releases."""
    words = rng.streams(seed << 32, int(np.prod(shape)))
    return (words.view(np.int64) / 2**63).reshape(shape)


def functions():
    ys = (uniform(0, 20_000, 1) * [1, 7, 700]).ravel()
    return evaluated(ys, uniform(1, len(ys))).values()


def random_layers(*widths):
    shapes = itertools.pairwise(widths)
    arrays = [
        np.float32(uniform(seed, size + 1, width)) for seed, (size, width) in enumerate(shapes)
    ]
    return tuple((array[1:], array[0]) for array in arrays)


def through(layers, signal):
    for number, (weights, biases) in enumerate(layers):
        shape = dense.Shape(len(signal), *weights.shape, rectified=number > 0)
        inputs, signal = signal.flatten(), np.empty((len(signal), len(biases)), np.float32)
        dense.forward_rows(shape, weights.ravel(), biases, inputs, signal.ravel())
    return signal


def near_ties():
    """Sums that lie a hair to either side of halfway between two floats."""
    step = 2.0**-23
    weights = np.float32([[1, -1, 1, -1]]) * np.float32(step / 2 * (1 - step))
    biases = np.float32([1, 1, -1, -1]) * np.float32(1 + step)
    return through([(weights, biases)], np.float32([[1 + step]]))[0], biases


def network():
    logits = through(random_layers(75, 112, 33, 9), np.float32(uniform(9, 500, 75)))
    return logits, draw(logits, 10.0, rng.streams(0, len(logits))), near_ties()[0]


def _played(game, agent, count):
    seeds, seating = np.arange(count, dtype=np.uint64), np.zeros((count, game.seats), np.int64)
    runner = Runner.dealt(game, [agent], seating, seeds, seeds)
    runner.run()
    states = runner.states
    results = [states[field] for field in ("rng", "steps", "winners")]
    if "scene" in states.dtype.names:
        results += [states["clock"], states["scene"]["x"], states["scene"]["y"]]
    return results


def self_play(name, agent, count, **options):
    game = find_game(f"{name}_v0").with_options(**options)
    return _played(game, load_agent(agent, game), count)


def pretrained(name):
    game, logits = find_game(f"{name}_v0").with_options(), []
    policy = load_policy(pretrained_path(game), game)

    def agent(views):
        logits.extend(
            [views.observation, policy.logits(policy.read(views.observation, views.action_mask))]
        )
        return policy(views)

    return _played(game, agent, 8) + logits


_fito = functools.partial(self_play, "fito_football", squad_1=BEVELS)
CASES = {
    "functions": functions,
    "network": network,
    "random_continuous": lambda: _fito("random", 100, actions="continuous"),
    "heuristic": lambda: _fito("heuristic", 100),
    "heuristic_continuous": lambda: _fito("heuristic", 100, actions="continuous"),
    "search_continuous": lambda: _fito("search,simulations=24", 2, actions="continuous"),
    **{f"search_{n}": functools.partial(self_play, n, "search,simulations=24", 2) for n in NAMES},
    "expert_continuous": lambda: _fito("expert_v0,simulations=24", 1, actions="continuous"),
    "pretrained_continuous": lambda: _fito(
        "pretrained_v1,any_options=true", 4, actions="continuous"
    ),
    **{
        f"expert_{n}": functools.partial(self_play, n, "expert_v0,simulations=12", 1) for n in NAMES
    },
    **{f"pretrained_{name}": functools.partial(pretrained, name) for name in NAMES},
}


def digest(case):
    parts = (array.astype(array.dtype.newbyteorder("<")).tobytes() for array in CASES[case]())
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


if __name__ == "__main__":
    pinned, differences = json.loads(PINNED.read_text()), 0
    for case in sys.argv[1:] or CASES:
        found = digest(case)
        differences += found != pinned.get(case)
        print(case, found, "as pinned" if found == pinned.get(case) else "DIFFERS", flush=True)
    sys.exit(differences > 0)
