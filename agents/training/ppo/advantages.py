"""Each decision's advantage, from one of its seat's own decisions to the next."""

import numpy as np
from numpy.typing import NDArray

from touchline.agents.policy.features import Floats
from touchline.agents.training.ppo.settings import PPOSettings
from touchline.agents.training.transitions import NO_SUCCESSOR, Outcomes, discounted, successors_of


def estimate_advantages(
    outcomes: Outcomes, values: Floats, waits: NDArray[np.int64], carried: int, recipe: PPOSettings
) -> tuple[Floats, NDArray[np.bool_]]:
    """GAE for each seat; and which are known, as a seat's last in an unfinished game is not yet.

    A truncation is worth what the seat expected anyway, less a penalty. As the draw that it is in
    a match, it would teach a seat that is losing to stall.

    For the sake of those before it, an open decision is given the TD error that the decisions
    which were `carried` over from the last round had after as long a wait.
    """
    successors = successors_of(outcomes.slot, ended := outcomes.terminated | outcomes.truncated)
    goes_on = successors != NO_SUCCESSOR
    errors = outcomes.reward + recipe.gamma * values[successors] * goes_on - values
    errors[outcomes.truncated], known = -recipe.truncation_penalty, goes_on | ended
    settled = np.flatnonzero(known[:carried])
    errors[~known] = _open_errors(errors[settled], waits[settled], waits.max())[waits[~known]]
    return known * discounted(errors, successors, recipe.gamma * recipe.gae_lambda), known


def _open_errors(errors: Floats, waits: NDArray[np.int64], longest: int) -> NDArray[np.float64]:
    """By the wait so far, how much worse or better the TD error turns out than at no wait.

    The round's end tends to fall in a long turn of an opponent's, which is bad news for the seat
    that waits. To leave that out of GAE makes the critic too hopeful, most of all where turns are
    long, and the policy then learns to stall there. Only differences count, as these errors also
    hold how far the critic moved between the two rounds.
    """
    sums, counts = (np.bincount(waits, weights, longest + 1) for weights in (errors, None))
    means = sums / counts.clip(1)
    return np.where(counts * counts[0], means - means[0], 0)
