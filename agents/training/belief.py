"""Learning a belief: to tell the true hands from uniform deals, in games of an agent with itself.

`python -m touchline.agents.training.belief GAME OUT.npz [SEATS ...]` learns from `pretrained_v1`.
"""

import sys
import time
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from touchline.agents.policy.features import Floats
from touchline.agents.policy.policy_file import Origin
from touchline.agents.registry import load_agent
from touchline.agents.search.belief_file import BELIEF_FILE, Belief, hand_features
from touchline.agents.search.likelihood import self_play_states, with_uniform_deals
from touchline.agents.training.ppo.networks.layers import Intake
from touchline.agents.training.ppo.soap import Soap
from touchline.agents.views import Agent
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame, Game
from touchline.envs.core.support.validation import whole_number

UPDATES = 6000
_DECISIONS, _DEALS, _UNITS, _LEARNING_RATE = 256, 15, 64, 0.005


def train_belief(
    tables: Sequence[AnyGame], agent: str | Agent, updates: int = UPDATES, seed: int = 0
) -> Belief:
    """Learn to guess the hidden hands from how an agent plays, for a search to deal by.

    Args:
        tables: One game, at each table size or set of options that the belief is to serve.
        agent: The agent whose games against itself are learned from.
        updates: The number of gradient steps, each on 256 decisions.
        seed: Fixes the games and the first weights.

    Returns:
        One belief for all the tables, to give to `make_search` or to save.
    """
    updates = whole_number("updates", updates, 1, 10_000_000)
    seed = whole_number("seed", seed, 0, 2**32 - 1)
    kinds = {type(game) for game in tables} if isinstance(tables, Sequence) else set()
    if len(kinds) != 1 or not issubclass(kinds.pop(), Game):
        raise OptionError("tables must be a list of one game, under one or more sets of options")
    draws = np.random.default_rng(seed)  # so that neighbouring seeds share no deal

    def next_seed() -> int:
        return int(draws.integers(2**62))

    played = [
        self_play_states(game, load_agent(agent, game), _DECISIONS, next_seed()) for game in tables
    ]

    def sample(number: int) -> Floats:
        """By decision, deal, seat and feature. Each decision's first deal is the true one."""
        game, states = tables[number % len(tables)], next(played[number % len(tables)])
        features = hand_features(game, with_uniform_deals(game, states, _DEALS, next_seed()))
        return features.reshape(len(states), 1 + _DEALS, *features.shape[1:])

    first = np.concatenate([np.concatenate(sample(n)[:, 1]) for n in range(8 * len(tables))])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        hidden, output = Intake(first.shape[1], _UNITS), nn.Linear(_UNITS, 1, bias=False)
    hidden.calibrate(first)
    optimizer = Soap([*hidden.parameters(), output.weight], lr=_LEARNING_RATE)
    for update in range(updates):
        features = sample(update)
        each_seat = output(hidden(torch.from_numpy(features).flatten(0, -2)).relu())
        log_weights = each_seat.view(features.shape[:-1]).sum(dim=2)
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - update / updates)
        optimizer.zero_grad()
        (-log_weights.log_softmax(dim=1)[:, 0].mean()).backward()
        optimizer.step()
    weights, biases = hidden.plain()
    arrays = (weights.T, biases, output.weight[0])
    return Belief(tables[0], *(np.array(one.numpy(force=True), order="C") for one in arrays))


def main(name: str, out: str, *seats: str) -> None:
    BELIEF_FILE.output.check(out, overwrite=False)
    kind, began = find_game(name), time.process_time()
    tables = [kind.with_options(players=int(size)) for size in seats] or [kind.with_options()]
    belief = train_belief(tables, "pretrained_v1")
    command = " ".join(["python -m touchline.agents.training.belief", name, "OUT.npz", *seats])
    made = {"steps": UPDATES * _DECISIONS, "cpu_seconds": round(time.process_time() - began, 1)}
    belief.save(out, Origin.of(tables[0], command, 0).model_copy(update=made))


if __name__ == "__main__":
    main(*sys.argv[1:])
