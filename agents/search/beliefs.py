"""Beliefs: how a search deals the cards that it cannot see.

A deal that is uniform among those that fit the seat's view ignores how the others have played. A
belief gives each deal a log-weight, and the search draws one of several uniform deals by weight.

A game's belief features are a module with the record type `FEATURES` and the kernel `write`. A
saved belief depends on every number, so a test pins them.
"""

import math
from typing import NamedTuple

import numpy as np

from touchline.agents.policy.move_scorer import dense
from touchline.agents.search.halving.priors import gumbel
from touchline.envs.core.compiled import rng, single_step
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel, stub
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.record import NEWS_KEPT

_OUTPUT = np.dtype([("numbers", "f4", (2,))])  # and its bias


class BeliefNetwork(NamedTuple):
    """One hidden layer, from the features of one seat's hand to its part of the log-weight."""

    weights: Array
    biases: Array
    output_weights: Array
    features: Array
    hidden: Array


@stub
def write(state: State, holder: int, features: Array) -> None:
    """Fill the zeroed `features` from `holder`'s hand and what the seat to act can see."""


@inline_kernel
def event(state: State, age: int) -> tuple[int, int, int, int]:
    """The fields of the public `Event` that lies `age` before the latest; kind 0 if none."""
    word = int(state.news[state.next_news - 1 - age & NEWS_KEPT - 1])
    return word >> 24, word >> 16 & 255, word >> 8 & 255, word & 255


@kernel
def count_events(state: State, holder: int, own: Array, others: Array) -> None:
    """Count the latest events by kind, `holder`'s apart. The older count for less."""
    for age in range(NEWS_KEPT):
        kind, seat, _, _ = event(state, age)
        counts = own if seat == holder else others
        counts[kind] += (kind > 0) * (1 - age / (2 * NEWS_KEPT))


@kernel
def log_weight(network: BeliefNetwork, state: State) -> float:
    features, hidden, total = network.features, network.hidden, 0.0
    shape = dense.Shape(1, len(features), len(hidden), False)
    last, output = dense.Shape(1, len(hidden), 1, True), scratch(_OUTPUT).numbers[:]
    output[1] = 0
    for holder in range(state.seats):
        if holder != state.seat:
            clear(features)
            write(state, holder, features)
            dense.forward(shape, network.weights, network.biases, features, hidden)
            dense.forward(last, network.output_weights, output[1:], hidden, output)
            total += output[0]
    return total


@kernel
def deal_uniformly(deal: State, root: State, stream: Record) -> None:
    copy(deal, root)
    deal.rng, deal.pays_score = rng.next_word(stream), True
    single_step.determinize(deal, deal.seat)


@kernel
def deal_by_belief(
    deal: State,
    root: State,
    stream: Record,
    network: BeliefNetwork | None,
    particles: int,
    spare: State,
) -> None:
    """One of so many `particles`, drawn by weight; or with no `network` a uniform deal."""
    if network is None:
        deal_uniformly(deal, root, stream)
    else:
        highest = -math.inf
        for particle in range(particles):
            deal_uniformly(spare, root, stream)
            key = log_weight(network, spare) + gumbel(stream)
            if particle == 0 or key > highest:
                highest = key
                copy(deal, spare)
