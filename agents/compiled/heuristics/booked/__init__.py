"""Booked!: collect one nation, stop whoever is close to a seven, and keep an eye on penalties."""

from touchline.agents.compiled.heuristics.booked.chances import estimate
from touchline.agents.compiled.heuristics.booked.choice import choose

__all__ = ["choose", "estimate"]
