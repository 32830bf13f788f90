"""The parts of the baselines, and their tuned settings."""

from pathlib import Path

from touchline.agents.game_agents import GameAgents, SearchSettings
from touchline.agents.games.champion import belief, features, heuristic, pooled

# A round is mostly luck, so PPO's gradient is noisy: it takes larger batches and a shorter view.
# A policy that has imitated for long no longer explores.
TRAINING = {
    "layers": [64, 64],
    "move_layers": [32, 32],
    "warm_start": 0.001,
    "kept_share": 0.5,
    "learning_rate": 0.008,
    "gae_lambda": 0.7,
    "ent_coef": 0.05,
    "ent_decay": 0.99,
}
# The network must work out for itself what the hand-made features tell it.
ON_ENTITIES = {
    "layers": [128, 64],
    "move_layers": [64, 32],
    "learning_rate": 0.006,
    "gae_lambda": 0.8,
    "ent_decay": 1,
    "heuristics": 4,  # among itself it drifts to ever longer rounds
    "self_play": 11,
}
AGENTS = GameAgents(
    heuristic=heuristic,
    search=SearchSettings(simulations=500, depth=4, min_lead=1.5, discount=0.0),
    expert=SearchSettings(
        simulations=150, depth=2, min_lead=0.0, candidates=3, max_gap=5.0, prior_weight=0.1
    ),
    expert_v0=SearchSettings(
        simulations=220, depth=2, min_lead=0.0, candidates=4, prior_weight=0.03
    ),
    belief_features=belief,
    features={"features_v0": features, "pooled_v0": pooled},
    retired_features=("pooled_v0",),
    training=TRAINING,
    training_by_features={"entities": ON_ENTITIES},
    weights=Path(__file__).with_name("weights"),
    ladder=Path(__file__).with_name("ladder.json"),
    strongest="expert_v1",
)
