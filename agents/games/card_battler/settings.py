"""The parts of the baselines, and their tuned settings."""

from pathlib import Path

from touchline.agents.game_agents import GameAgents, SearchSettings
from touchline.agents.games.card_battler import heuristic

TRAINING = {"layers": [128, 128], "warm_start": 0.15, "guidance": 0.05}
AGENTS = GameAgents(
    heuristic=heuristic,
    search=SearchSettings(simulations=1000, depth=4, min_lead=1.5, discount=0.0),
    training=TRAINING,
    weights=Path(__file__).with_name("weights"),
    strongest="pretrained_v0",
)
