"""The `pretrained` baseline: a policy file for each game, written by `touchline train`."""

from pathlib import Path

from touchline.agents.game_agents import agents_of
from touchline.agents.policy import policy_agent, read_origin
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


def pretrained_path(game: AnyGame | type[AnyGame]) -> Path:
    folder = agents_of(game).weights
    if folder is None or not (path := folder / "pretrained_v0.npz").is_file():
        raise OptionError(f"{game.versioned_name()} has no pretrained policy")
    return path


def pretrained_agent(game: AnyGame, temperature: float = 1.0, any_options: bool = False) -> Agent:
    """It was trained at two seats, with the default options."""
    path = pretrained_path(game)
    if cause := read_origin(path).mismatch(game, bool(any_options)):
        raise OptionError(f"pretrained was trained for {cause}")
    return policy_agent(path, game, temperature, any_options)
