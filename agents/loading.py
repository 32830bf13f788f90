"""From an agent's name and settings, as in `search,simulations=2000`, to the agent."""

import functools
import importlib
import inspect
import re
from collections.abc import Callable
from typing import Any

from touchline.agents.builtin import heuristic_agent, random_agent
from touchline.agents.policy import policy_agent
from touchline.agents.pretrained import pretrained_agent
from touchline.agents.search.agent import search_agent
from touchline.agents.views import Agent
from touchline.envs.core.config_file import value_of
from touchline.envs.core.errors import OptionError, TouchlineError, quoted, suggestion
from touchline.envs.core.game import AnyGame

Factory = Callable[..., Agent]
"""Takes the game, and the agent's settings as keywords."""
VERSIONED: dict[str, Factory] = {
    "random_v0": random_agent,
    "heuristic_v0": heuristic_agent,
    "search_v0": search_agent,
    "pretrained_v0": pretrained_agent,
}
BASELINE_NAMES = [name.removesuffix("_v0") for name in VERSIONED]
"""A bare name means version 0 for ever: programs and stored tournaments rely on its moves."""
BASELINES = dict(zip(BASELINE_NAMES, VERSIONED.values(), strict=True)) | VERSIONED
AGENT_FORMS = f"{', '.join(BASELINE_NAMES)}, DIR/policy.npz or package.module:factory"
_SETTING_COMMA = re.compile(r",(?![^=]*\.npz\s*(?:,|$))", re.IGNORECASE)
"""A comma that is not inside the path of a policy."""


def load_agent(agent: str | Agent, game: AnyGame) -> Agent:
    """The agent that a name stands for; an agent is returned as it is."""
    if callable(agent):
        return agent
    if not isinstance(agent, str):
        raise OptionError(f"an agent is a name or a function, not {quoted(agent)}")
    name, *pairs = (part.strip() for part in _SETTING_COMMA.split(agent))
    factory, settings = _factory(name), _settings(name, pairs)
    try:
        inspect.signature(factory).bind(game, **settings)
    except TypeError as mismatch:
        raise OptionError(f"agent {quoted(name)}: {mismatch}") from None
    try:
        made = factory(game, **settings)
    except TouchlineError:
        raise
    except Exception as failure:
        raise OptionError(f"agent {quoted(name)} failed to start: {failure!r}") from failure
    if not callable(made):
        raise OptionError(f"the factory {quoted(name)} must return a function, not {quoted(made)}")
    return made


def _settings(name: str, pairs: list[str]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals or key.strip() in settings:
            raise OptionError(f"agent {quoted(name)}: give each setting once, as key=value")
        settings[key.strip()] = value_of(value)
    return settings


def _factory(name: str) -> Factory:
    if name.casefold() in BASELINES:
        return BASELINES[name.casefold()]
    if name.casefold().endswith(".npz"):
        return functools.partial(policy_agent, name)
    module, colon, attribute = name.partition(":")
    if not colon:
        hint = suggestion(name, [*BASELINE_NAMES, "DIR/policy.npz", "package.module:factory"])
        raise OptionError(f"unknown agent {quoted(name)}; {hint}")
    try:
        factory: Factory = getattr(importlib.import_module(module), attribute)
    except Exception as failure:  # importing runs the user's code
        raise OptionError(f"cannot load agent {quoted(name)}: {failure!r}") from failure
    if not callable(factory):
        raise OptionError(f"{quoted(name)} must be a function that makes an agent")
    return factory
