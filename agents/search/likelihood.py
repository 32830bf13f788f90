"""How well a belief knows the hidden hands, in games of an agent with itself."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running import drivers
from touchline.agents.running.answers import actions_of
from touchline.agents.search.parts import Weigher, numbers_from
from touchline.agents.views import Agent, Views
from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled import portable_math
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import as_bytes, exported, imported, take
from touchline.envs.core.seeding import Purpose, checked_seed, first_seed, streams
from touchline.envs.core.support.validation import whole_number

_FIRST_STEPS, _STEPS_BETWEEN = 1500, 5
"""The games begin together, so they first run until they are at all stages."""
_GAMES, _DEALS = 64, 255
_CLEARED_IN_A_DEAL = ("steps", "acted", "rewards", "paid")
"""They would give the true record away."""


class Likelihood(NamedTuple):
    """By how many nats the true hands are likelier than by uniform dealing, with a 95% interval."""

    gain: float
    low: float
    high: float


def self_play_states(game: AnyGame, agent: Agent, size: int, seed: int) -> Iterator[NDArray[Any]]:
    """The true records of `size` games, every few decisions, for ever."""
    batch = Batch(game, size, seed=seed)
    batch.reset()
    for step in itertools.count():
        batch.step(actions_of(agent, Views.of(batch, first_seed(seed) + step)))
        if step >= _FIRST_STEPS and step % _STEPS_BETWEEN == 0:
            yield imported(game, batch.records)


def with_uniform_deals(game: AnyGame, states: NDArray[Any], deals: int, seed: int) -> NDArray[Any]:
    """Each of the `states`, and after it so many copies with its unseen cards dealt again."""
    copies = take(states, np.arange(len(states)).repeat(1 + deals))
    seeds = streams(first_seed(seed), len(copies), Purpose.DETERMINIZE)
    dealt = np.empty_like(copies)
    game.rules.compiled(drivers.determinize)(copies, seeds, dealt)
    for name in _CLEARED_IN_A_DEAL:
        copies[name] = dealt[name]
    as_bytes(dealt)[:: 1 + deals] = as_bytes(copies)[:: 1 + deals]
    return dealt


@entry
def _add_gains(log_weights: Array, gains: Array) -> None:
    """Add the log of each row's first weight over its mean weight."""
    for row in range(len(gains)):
        highest, total = log_weights[row, log_weights[row].argmax()], 0.0
        for log_weight in log_weights[row]:
            total += portable_math.exp(log_weight - highest)
        gains[row] += (
            log_weights[row, 0] - highest - portable_math.log(total / log_weights.shape[1])
        )


def log_likelihood(
    game: AnyGame, belief: Weigher, agent: str | Agent, decisions: int = 10_000, seed: int = 0
) -> Likelihood:
    """Measure how well a belief predicts the hidden hands, as log-likelihood above uniform dealing.

    It is a lower bound, estimated from 255 sampled deals for each decision.

    Args:
        game: The game, with its options.
        belief: A `Belief`, or a function from a batch of deals to their log-weights.
        agent: Who plays every seat, as an agent or its name.
        decisions: About how many decisions to measure at.
        seed: Fixes the games and the sampled deals.
    """
    from touchline.agents.registry import load_agent  # whose baselines are built on this package

    if not callable(belief):
        raise OptionError(f"belief must be a function, not {quoted(belief)}")
    rounds = -(-whole_number("decisions", decisions, 1, 10_000_000) // _GAMES)
    agent = load_agent(agent, game)
    seed, gains = checked_seed(seed), np.zeros(_GAMES)
    played = itertools.islice(self_play_states(game, agent, _GAMES, seed), rounds)
    with Batch(game, _GAMES * (1 + _DEALS), seed=0, autoreset=False) as deals:
        for number, states in enumerate(played, first_seed(seed)):
            deals.resume(exported(game, with_uniform_deals(game, states, _DEALS, number)))
            log_weights = numbers_from("belief", belief(deals), (deals.num_envs,), True)
            _add_gains(log_weights.reshape(_GAMES, -1), gains)
    gain, error = gains.mean() / rounds, 2 * gains.std(ddof=1) / rounds / math.sqrt(_GAMES)
    return Likelihood(float(gain), float(gain - error), float(gain + error))
