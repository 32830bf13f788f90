"""From an agent's name to the agent."""

from collections.abc import Callable

from touchline.agents.builtin import random_agent
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.envs.core.game import AnyGame

BASELINES: dict[str, Callable[[AnyGame], Agent]] = {"random": random_agent}


def load_agent(name: str, game: AnyGame) -> Agent:
    if name.casefold() not in BASELINES:
        raise OptionError(f"unknown agent {quoted(name)}; {suggestion(name, BASELINES)}")
    return BASELINES[name.casefold()](game)
