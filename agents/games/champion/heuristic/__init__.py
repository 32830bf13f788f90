"""Champion: shed the hard cards first, and keep runs and free plays for the end."""

from touchline.agents.games.champion.heuristic.chances import estimate
from touchline.agents.games.champion.heuristic.choice import choose

__all__ = ["choose", "estimate"]
