"""The parts of the baselines, and their tuned settings."""

from pathlib import Path

from touchline.agents.game_agents import GameAgents, SearchSettings
from touchline.agents.games.booked import belief, features, heuristic, pooled

# A feud would hold a game for thousands of decisions, and teach little.
TRAINING = {
    "episode_steps": 1500,
    "kept_share": 0.25,
    "batch_size": 8192,
    "gamma": 0.997,
    "gae_lambda": 0.88,
    "ent_coef": 0.012,
}
AGENTS = GameAgents(
    heuristic=heuristic,
    search=SearchSettings(simulations=128, depth=24, min_lead=2.0, discount=0.0),
    expert=SearchSettings(
        simulations=30, depth=2, min_lead=0.0, candidates=3, max_gap=5.0, prior_weight=0.03
    ),
    expert_v0=SearchSettings(
        simulations=40, depth=4, min_lead=0.0, candidates=3, max_gap=25.0, prior_weight=0.01
    ),
    belief_features=belief,
    features={"features_v0": features, "pooled_v0": pooled},
    retired_features=("pooled_v0",),
    training=TRAINING,
    weights=Path(__file__).with_name("weights"),
    compatible_options=("no_feuds",),
    ladder=Path(__file__).with_name("ladder.json"),
    strongest="expert_v1",
)
