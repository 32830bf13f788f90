"""Whom the main policy meets next, by the standings of the league's tournament."""

from collections.abc import Mapping
from typing import Any

from touchline.agents.training.pool import priority
from touchline.agents.training.settings import SELF
from touchline.arena.league.record import Rules

MOST_MET = 8
"""Each further opponent in the pool is another network to run, on ever fewer games."""
_EXPONENT = 2
Standings = Mapping[str, Any]


def head_to_head(standings: Standings) -> dict[tuple[str, str], dict[str, float]]:
    """The `score`, `low` and `high` of one agent against another, if they have met."""
    names = [agent["name"] for agent in standings["agents"]]
    return {
        (one, other): cell
        for one, row in zip(names, standings["pairwise"], strict=True)
        for other, cell in zip(names, row, strict=True)
        if cell is not None
    }


def weights_for(main: str, standings: Standings, rules: Rules) -> dict[str, float]:
    """By how often each member beats `main`, or by its share of the Nash mixture."""
    if rules.draw == "nash":
        return {agent["name"]: agent["nash"] for agent in standings["agents"]}
    met, even = head_to_head(standings), {"score": 0.5}
    scores = {one["name"]: met.get((main, one["name"]), even) for one in standings["agents"]}
    return {name: float(priority(cell["score"], _EXPONENT)) for name, cell in scores.items()}


def pool_of(weights: Mapping[str, float], rules: Rules, most: int = MOST_MET) -> dict[str, float]:
    """The shares of the main policy's games, among the `most` that weigh most."""
    chosen = sorted(filter(weights.get, weights), key=lambda name: -weights[name])[:most]
    each = (1 - rules.self_play) / sum(weights[name] for name in chosen)
    own = {SELF: rules.self_play} if rules.self_play else {}
    return own | {name: each * weights[name] for name in chosen}
