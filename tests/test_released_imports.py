"""What the releases' user docs import still imports, and is what its package exports."""

import subprocess
import sys

import pytest

PHYSICS = "envs.fito_football.physics"
# By module: the package that exports its names, and the names.
RELEASED = {
    "": ("", "TouchlineError register"),
    "agents": ("agents", "ChatAgent Views load_agent make_vec_env"),
    "agents.policy": ("agents", "Origin Policy load_policy read_origin"),
    "agents.search.agent": ("agents.search", "make_search"),
    "agents.search.belief_file": ("agents.search", "Belief load_belief"),
    "agents.search.likelihood": ("agents.search", "Likelihood log_likelihood"),
    "agents.search.policies": ("agents.search", "shipped_belief"),
    "agents.training.belief": ("agents.training", "train_belief"),
    "agents.training.plan": ("agents.training", "Progress make_plan"),
    "agents.training.run": ("agents.training", "train"),
    "arena": (
        "arena",
        "Dataset Match Replay analyze read_analysis record run_tournament tournament_replay",
    ),
    "arena.match": ("arena", "MatchResult"),
    "arena.replay": ("arena", "ReplayError"),
    "authoring": (
        "authoring",
        "Actions Code EntryPoints Event Game GameAgents GameConfig Group Layout Model Rules "
        "SearchSettings SeatView Section announce as_record bits clear copy finish first_seat "
        "game_record kernel portable_math require rng score scratch seat_after seat_name",
    ),
    "envs.catalog": ("envs", "find_game"),
    "envs.core.aec": ("envs", "GameEnv"),
    "envs.core.batch": ("envs", "Batch Step"),
    "envs.core.compiled": ("authoring", "bits"),
    "envs.core.compiled.jit": ("authoring", "Array Record kernel"),
    "envs.core.errors": (
        "envs",
        "ActionError DivergenceError OptionError OrderError PositionError",
    ),
    "envs.core.moves": ("envs", "Freehand"),
    f"{PHYSICS}.batch": (PHYSICS, "Flicked flick_scenes make_scenes"),
    f"{PHYSICS}.frames": (PHYSICS, "poses"),
    f"{PHYSICS}.scene": (PHYSICS, "FIXED Kind"),
    "openspiel": (
        "openspiel",
        "AgentBot AgentPolicy as_openspiel bot_agent ismcts register_endgame register_games",
    ),
    "testing": ("testing", "Contract"),
}


def imported(module, name):
    """As `from touchline.MODULE import NAME`."""
    return getattr(__import__(f"touchline.{module}".rstrip("."), fromlist=[name]), name)


@pytest.mark.parametrize("module", RELEASED)
def test_a_released_name_is_the_one_that_its_package_exports(module):
    package, names = RELEASED[module]
    for name in names.split():
        assert imported(module, name) is imported(package, name)
        assert name in imported(package, "__all__")


@pytest.mark.parametrize(
    "game", ["card_battler_v0", "champion_v0", "booked_v0", "fito_football_v0"]
)
def test_a_games_module_has_its_released_names(game):
    module = imported("envs", game)
    assert type(module.env().game) is type(module.batch().game) is module.GAME


def test_importing_touchline_does_not_load_the_compiler(tmp_path):
    script = "import sys; from touchline.envs import OptionError, find_game; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert not {"numba", "touchline.envs.core.game"} & set(loaded.split())
