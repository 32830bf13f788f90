"""The parts of the baselines, and their tuned settings."""

from pathlib import Path

from touchline.agents.game_agents import GameAgents, SearchSettings
from touchline.agents.games.booked import features, heuristic, pooled

TRAINING = {"warm_start": 0.1, "guidance": 0.02, "batch": 4096, "gae_lambda": 0.85}
AGENTS = GameAgents(
    heuristic=heuristic,
    search=SearchSettings(simulations=128, depth=24, min_lead=2.0, discount=0.0),
    features={"features_v0": features, "pooled_v0": pooled},
    training=TRAINING,
    weights=Path(__file__).with_name("weights"),
    compatible_options=("no_feuds",),
    strongest="pretrained_v0",
)
