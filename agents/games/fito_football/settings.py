"""The parts of the baselines, and their tuned settings."""

from pathlib import Path

from touchline.agents.game_agents import GameAgents, SearchSettings
from touchline.agents.games.fito_football import features, heuristic, planner

# A learner that meets the heuristic before it can shoot settles for goalless draws.
TRAINING = {
    "layers": [64, 64],
    "move_layers": [32, 32],
    "warm_start": 0.25,
    "warm_rate": 0.006,
    "gamma": 0.97,
    "gae_lambda": 0.8,
    "guidance": 0.05,
    "heuristics": 11,
    "randoms": 3,
}
AGENTS = GameAgents(
    heuristic=heuristic,
    search=SearchSettings(simulations=256, depth=1, min_lead=0.5, discount=0.25),
    planner=planner.decide,
    features={"features_v0": features},
    training=TRAINING,
    weights=Path(__file__).with_name("weights"),
    strongest="search_v0",
)
