"""The parts of the baselines, and their tuned settings."""

from pathlib import Path

from touchline.agents.game_agents import GameAgents, SearchSettings
from touchline.agents.games.fito_football import features, heuristic, picks, planner

# A goal follows from the last few flicks. The moves are many, so their layers are narrow.
# Long imitation would rule out for good all that the heuristic never plays, such as spin.
TRAINING = {
    "layers": [64, 64],
    "move_layers": [32, 16],
    "kept_share": 0.25,
    "learning_rate": 0.008,
    "ent_coef": 0.02,
    "warm_start": 0.001,
    "warm_rate": 0.006,
    "gamma": 0.97,
    "gae_lambda": 0.8,
}
# A decision is a whole flick, and has about 40 picks, so rounds are smaller.
CONTINUOUS = {"num_envs": 1024, "n_steps": 16, "batch_size": 4096, "ent_coef": 0.01}
# Every decision of so short a game counts, and none needs a long round to be judged.
DRILLS = {
    "num_envs": 1024,
    "n_steps": 8,
    "batch_size": 2048,
    "warm_batch": 2048,
    "kept_share": 1,
    "ent_coef": 0.005,
}
AGENTS = GameAgents(
    heuristic=heuristic,
    search=SearchSettings(simulations=256, depth=1, min_lead=0.5, discount=0.25),
    expert=SearchSettings(
        simulations=20, depth=1, min_lead=0.0, candidates=4, max_gap=6.0, prior_weight=0.04
    ),
    expert_v0=SearchSettings(
        simulations=400,
        depth=0,
        min_lead=0.0,
        candidates=32,
        max_gap=30.0,
        prior_weight=0.01,
        own_view=False,
    ),
    planner=planner.add_moves,
    policy_options={"actions": "discrete"},
    picks=picks.PICKS,
    features={"features_v0": features},
    training=TRAINING,
    training_by_features={"flicks_v0": CONTINUOUS},
    training_in_drills=DRILLS,
    needs_mixing=False,
    weights=Path(__file__).with_name("weights"),
    ladder=Path(__file__).with_name("ladder.json"),
    strongest="expert_v1",
)
