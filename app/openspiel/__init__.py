"""Touchline's games in OpenSpiel, its bots in our matches, and our agents as its bots.

Importing this package registers every installed game. It compiles nothing.
"""

from touchline.envs.core.support.extras import require_extra

require_extra("openspiel", "touchline.openspiel", "pyspiel")

from touchline.openspiel.agents import bot_agent, ismcts  # noqa: E402
from touchline.openspiel.bots import AgentBot, AgentPolicy  # noqa: E402
from touchline.openspiel.endgames import register_endgame, register_our_endgames  # noqa: E402
from touchline.openspiel.game import as_openspiel, register_games  # noqa: E402

__all__ = [
    "AgentBot",
    "AgentPolicy",
    "as_openspiel",
    "bot_agent",
    "ismcts",
    "register_endgame",
    "register_games",
]

register_games()
register_our_endgames()
