"""Booked!: collect one nation, stop whoever is close to a seven, and keep an eye on penalties."""

from touchline.agents.games.booked.heuristic.chances import estimate
from touchline.agents.games.booked.heuristic.choice import choose

__all__ = ["choose", "estimate"]
