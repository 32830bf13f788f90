"""Who meets whom. A lineup lists a pairing's agents; its place `k` plays for side `k % sides`."""

import itertools
import math

import numpy as np

from touchline.envs.core.compiled import rng

Lineup = tuple[int, ...]
_FEW_PAIRINGS = 70
_CANDIDATES = 200


def round_robin(agents: int, sides: int) -> list[Lineup]:
    """Pairings in which all agents play equally often, and all pairs meet as evenly as they can."""
    if agents < sides:
        repeats, spare = divmod(sides, agents)
        extras = itertools.combinations(range(agents), spare)
        return [tuple(sorted([*range(agents)] * repeats + [*extra])) for extra in extras]
    if math.comb(agents, sides) <= max(_FEW_PAIRINGS, math.comb(agents, 2)):
        return list(itertools.combinations(range(agents), sides))
    return _cyclic(agents, sides)


def gauntlet(agents: int, sides: int, challengers: int) -> list[Lineup]:
    """Each of the first agents against each of the rest, which takes all the other sides."""
    pairs = itertools.product(range(challengers), range(challengers, agents))
    return [(challenger, *[rival] * (sides - 1)) for challenger, rival in pairs]


def partnerships(agents: int) -> list[Lineup]:
    """Pairings of four, each in its three divisions into two pairs."""
    pairings = round_robin(agents, 4)
    return [one for a, b, c, d in pairings for one in ((a, c, b, d), (a, b, c, d), (a, b, d, c))]


def _cyclic(agents: int, sides: int) -> list[Lineup]:
    """About as many pairings as pairs: some patterns, each turned round the circle of agents.

    Two agents then meet as often as the patterns hold their distance, so patterns are exchanged
    while that evens the distances out. The project's own random numbers keep this fixed.
    """
    count = (agents - 1) // 2
    noise = rng.streams(agents, count * _CANDIDATES * agents).reshape(count, _CANDIDATES, agents)
    patterns = np.argsort(noise, axis=2)[..., :sides]
    gaps = (patterns[..., :, None] - patterns[..., None, :]).reshape(count, _CANDIDATES, -1)
    meetings = np.apply_along_axis(np.bincount, 2, gaps % agents, minlength=agents)[..., 1:]
    chosen, every = np.zeros(count, dtype=np.int64), np.arange(count)
    for place in np.tile(every, 10):
        others = meetings[every, chosen].sum(axis=0) - meetings[place, chosen[place]]
        chosen[place] = ((others + meetings[place]) ** 2).sum(axis=1).argmin()
    return [
        tuple(sorted(((pattern + turn) % agents).tolist()))
        for pattern in patterns[every, chosen]
        for turn in range(agents)
    ]
