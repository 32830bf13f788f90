"""Agents: whatever turns views into actions; and one seat of a game as an env for a learner."""

from typing import TYPE_CHECKING, Any

from touchline.agents.chat import ChatAgent
from touchline.agents.registry import load_agent
from touchline.agents.running.learner_seats import LearnerSeats, Opponents
from touchline.agents.views import Agent, Views
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra

if TYPE_CHECKING:
    from touchline.agents.single_seat.sb3 import SingleSeatVecEnv

__all__ = ["Agent", "ChatAgent", "Views", "load_agent", "make_vec_env"]


def make_vec_env(
    game: str | AnyGame,
    num_envs: int = 1,
    opponent: Opponents = "heuristic",
    seed: int | None = None,
    seat: int | None = None,
    render_mode: str | None = None,
    *,
    max_episode_steps: int | None = None,
    **options: Any,
) -> "SingleSeatVecEnv":
    """A stable-baselines3 `VecEnv` of single-seat games, with the opponents stepped in bulk."""
    require_extra("train", "make_vec_env", "stable_baselines3")
    from touchline.agents.single_seat.sb3 import SingleSeatVecEnv

    seats = LearnerSeats.for_env(game, options, num_envs, opponent, seat, max_episode_steps)
    env = SingleSeatVecEnv(seats, render_mode)
    env.seed(seed)
    return env
