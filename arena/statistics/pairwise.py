"""Head-to-head scores, and the Nash mixture of them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.scores import Tally
from touchline.arena.statistics.nash import equilibrium
from touchline.arena.statistics.results import PairingResults

Pairs = dict[tuple[int, int], Tally]


def head_to_head(pairings: Sequence[PairingResults]) -> Pairs:
    """Each agent's share of the points that it and a rival won in the same pairings."""
    pairs = defaultdict[tuple[int, int], Tally](Tally)
    for pairing in pairings:
        points = {agent: pairing.points_of(agent) for agent in pairing.agents()}
        for one, other in pairing.rivals():
            both = points[one] + points[other]
            if (telling := both > 0).any():
                for a, b in ((one, other), (other, one)):
                    pairs[a, b].add(points[a][telling], both[telling], pairing.repeats[telling])
    return pairs


def mixture_of(pairs: Pairs, ratings: NDArray[np.float64]) -> NDArray[np.float64]:
    """For two agents that never met, the ratings stand in."""
    scores = 1 / (1 + 10 ** ((ratings - ratings[:, None]) / 400))
    for pair, tally in pairs.items():
        scores[pair] = tally.score
    return equilibrium(scores)
