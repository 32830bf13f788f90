"""The parts of the baselines, and their tuned settings."""

from pathlib import Path

from touchline.agents.game_agents import GameAgents, SearchSettings
from touchline.agents.games.card_battler import belief, features, heuristic

# Goals are frequent enough to learn from, but the result is what counts.
TRAINING = {
    "features": "features_v1",
    "gamma": 0.998,
    "gae_lambda": 0.85,
    "kept_share": 0.4,
    "learning_rate": 0.006,
    "ent_coef": 0.03,
    "outcome_share": 0.5,
}
ON_ENTITIES = {
    "batch_size": 8192,
    "kept_share": 0.6,
    "ent_coef": 0.05,
    "ent_decay": 1,
    "heuristics": 4,
    "self_play": 11,
}
AGENTS = GameAgents(
    heuristic=heuristic,
    search=SearchSettings(simulations=1000, depth=4, min_lead=1.5, discount=0.0),
    expert=SearchSettings(
        simulations=150,
        depth=3,
        min_lead=0.0,
        candidates=3,
        max_gap=5.0,
        prior_weight=0.1,
        outcome_share=0.5,
    ),
    expert_v0=SearchSettings(
        simulations=200, depth=3, min_lead=0.0, candidates=4, prior_weight=0.03, outcome_share=0.5
    ),
    belief_features=belief,
    features={"features_v1": features},
    training=TRAINING,
    training_by_features={"entities": ON_ENTITIES},
    weights=Path(__file__).with_name("weights"),
    ladder=Path(__file__).with_name("ladder.json"),
    strongest="expert_v1",
)
