"""Agents: whatever turns views into actions; and one seat of a game as an env for a learner."""

import importlib
from typing import TYPE_CHECKING, Any

from touchline.agents.abilities import Abilities
from touchline.agents.chat import ChatAgent
from touchline.agents.ends import Ends
from touchline.agents.memory import Memories
from touchline.agents.policy import Origin, Policy, load_policy, read_origin
from touchline.agents.registry import load_agent
from touchline.agents.single_seat.slots import Opponents, Slots
from touchline.agents.single_seat.text import TextEnv, make_text_env
from touchline.agents.views import Agent, Views
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra

if TYPE_CHECKING:
    from touchline.agents.policy.sb3.extractor import EntityExtractor as EntityExtractor
    from touchline.agents.policy.torch_inputs import MoveFeatures as MoveFeatures
    from touchline.agents.policy.torch_module import TorchNetwork as TorchNetwork
    from touchline.agents.single_seat.sb3 import SingleSeatVecEnv
else:
    _NEED_TORCH = {
        "EntityExtractor": ("sb3.extractor", "stable_baselines3"),
        "MoveFeatures": ("torch_inputs",),
        "TorchNetwork": ("torch_module",),
    }

    def __getattr__(name):
        """These are imported on demand, and `import *` leaves them out."""
        if name not in _NEED_TORCH:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, *more = _NEED_TORCH[name]
        require_extra("train", name, "torch", *more)
        return getattr(importlib.import_module(f"{__name__}.policy.{module}"), name)


__all__ = [
    "Abilities",
    "Agent",
    "ChatAgent",
    "Ends",
    "Memories",
    "Origin",
    "Policy",
    "TextEnv",
    "Views",
    "load_agent",
    "load_policy",
    "make_text_env",
    "make_vec_env",
    "read_origin",
]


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
    """A stable-baselines3 `VecEnv` of single-seat games, with the opponents stepped in bulk.

    Args:
        game: A game, or its name.
        num_envs: How many games are played at once.
        opponent: The agent in the other seats, or a list of them.
        seed: Fixes the deals and the opponents' moves.
        seat: The learner's seat. By default it changes from game to game.
        render_mode: As in Gymnasium.
        max_episode_steps: The learner's steps after which an episode is truncated.
        **options: The game's options, if it is given by name.
    """
    require_extra("train", "make_vec_env", "stable_baselines3")
    from touchline.agents.single_seat.sb3 import SingleSeatVecEnv

    seats = Slots.for_env(game, options, num_envs, opponent, seat, max_episode_steps)
    env = SingleSeatVecEnv(seats, render_mode)
    env.seed(seed)
    return env
