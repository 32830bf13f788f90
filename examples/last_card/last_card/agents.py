"""All that Touchline's agents know of this game."""

from last_card import heuristic
from touchline.authoring import GameAgents

AGENTS = GameAgents(heuristic=heuristic, training={"layers": [64, 64]})
