"""Whom the learner meets: itself, the baselines and its own snapshots, or one frozen agent."""

from touchline.agents.game_agents import has_heuristic
from touchline.agents.registry import load_agent
from touchline.agents.training.self_play import SELF, Opponent
from touchline.agents.training.settings import RunSettings
from touchline.envs.core.game import AnyGame


def baselines(game: AnyGame) -> list[str]:
    """The weakest first."""
    return ["random_v0", "heuristic_v0"] if has_heuristic(game) else ["random_v0"]


def pool_of(game: AnyGame, run: RunSettings) -> list[Opponent]:
    """The first places are the snapshots', and the strongest baseline's until there are some."""
    pool: list[Opponent] = [load_agent(baselines(game)[-1], game)] * (
        run.snapshots + run.heuristics
    )
    return pool + [load_agent("random_v0", game)] * run.randoms + [SELF] * run.self_play
