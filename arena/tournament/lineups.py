"""Who meets whom. A lineup lists a pairing's agents; its place `k` plays for side `k % sides`.

The first `known` agents have their pairings already, and only those of the others are returned.
Pairings are in the order of their newest agent, so a tournament that grew lists them as one that
began whole.
"""

import itertools
import math
from collections.abc import Collection

import numpy as np

from touchline.envs.core.compiled import rng

Lineup = tuple[int, ...]
_FEW_PAIRINGS = 70
_CANDIDATES = 200


def round_robin(agents: int, sides: int, known: int = 0) -> list[Lineup]:
    """Pairings in which all agents play equally often, and all pairs meet as evenly as they can."""
    if known < agents < sides:
        repeats, spare = divmod(sides, agents)
        extras = itertools.combinations(range(agents), spare)
        return [tuple(sorted([*range(agents)] * repeats + [*extra])) for extra in extras]
    if not known and not _all_groups_meet(agents, sides):
        return _cyclic(agents, sides)
    return [(*group, new) for new in range(known, agents) for group in _rivals_of(new, sides)]


def gauntlet(agents: int, sides: int, challengers: Collection[int], known: int = 0) -> list[Lineup]:
    """Each challenger against each of the rest, which takes all the other sides."""
    pairs = [
        (old, new) if old in challengers else (new, old)
        for new in range(known, agents)
        for old in range(new)
        if (old in challengers) != (new in challengers)
    ]
    return [(challenger, *[rival] * (sides - 1)) for challenger, rival in pairs]


def partnerships(agents: int, known: int = 0) -> list[Lineup]:
    """Pairings of four, each in its three divisions into two pairs."""
    pairings = round_robin(agents, 4, known)
    return [one for a, b, c, d in pairings for one in ((a, c, b, d), (a, b, c, d), (a, b, d, c))]


def _all_groups_meet(agents: int, sides: int) -> bool:
    return math.comb(agents, sides) <= max(_FEW_PAIRINGS, math.comb(agents, 2))


def _rivals_of(new: int, sides: int) -> list[Lineup]:
    """Groups of the agents before `new`: all, or as many as those agents, each in equally many."""
    if _all_groups_meet(new + 1, sides):
        return list(itertools.combinations(range(new), sides - 1))
    circle = np.argsort(rng.streams(new, new)).tolist() * 2
    return [tuple(sorted(circle[start : start + sides - 1])) for start in range(new)]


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
