"""Champion: shed the hard cards first, and keep runs and free plays for the end."""

from touchline.agents.compiled.heuristics.champion.chances import estimate
from touchline.agents.compiled.heuristics.champion.choice import choose

__all__ = ["choose", "estimate"]
