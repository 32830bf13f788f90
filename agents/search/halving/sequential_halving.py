"""Sequential halving: a round plays each move out in the same deals, and drops the worse half.

A challenger starts behind the favourite by what the prior thinks of it. So the choice is one step
of mirror descent from the prior, which grows with the evidence.
"""

import math

from touchline.agents.game_agents import SearchSettings
from touchline.agents.search.halving.candidates import keep_best
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy

_HOPELESS = 3.0  # standard errors behind the favourite


@kernel
def begin(candidates: Record, settings: SearchSettings) -> None:
    """Keep as many of the prior's moves as the budget can try."""
    for index in range(candidates.count):
        move = candidates.moves[index]
        move.lead, move.squares = -settings.prior_weight * move.gap, 0.0
    candidates.simulations = settings.simulations
    keep_best(candidates, min(max(settings.simulations // 2, 1), settings.candidates) - 1)


@kernel
def begin_round(candidates: Record) -> int:
    """The deals of the next round, which are taken from the budget; 0 once the search is over."""
    if not 1 < candidates.count <= candidates.simulations:
        return 0
    rounds = 1
    while 1 << rounds - 1 < candidates.count - 1:
        rounds += 1
    deals = max(candidates.simulations // (rounds * candidates.count), 1)
    candidates.simulations -= deals * candidates.count
    return int(deals)


@inline_kernel
def add_result(move: Record, result: float, favourites: float) -> None:
    """The moves share a deal's luck, so that only their merits differ."""
    move.lead += result - favourites
    move.squares += (result - favourites) ** 2


@kernel
def end_round(candidates: Record) -> None:
    """Keep the favourite, and the better half of the challengers if they have some hope."""
    moves, places, kept = candidates.moves, candidates.count // 2, 1
    for index in range(1, candidates.count):
        if moves[index].lead >= -_HOPELESS * math.sqrt(moves[index].squares):
            if kept < index:
                copy(moves[kept], moves[index])
            kept += 1
    candidates.count = kept
    keep_best(candidates, places)


@kernel
def winner(candidates: Record, settings: SearchSettings) -> Record:
    """The favourite, unless a challenger leads it by `min_lead` standard errors."""
    best = candidates.moves[min(candidates.count - 1, 1)]
    return best if best.lead > settings.min_lead * math.sqrt(best.squares) else candidates.moves[0]
