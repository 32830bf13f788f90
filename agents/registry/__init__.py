"""From an agent's name and settings, as in `search,simulations=2000`, to the agent."""

import os

from touchline.agents.registry import baselines, code, files, programs
from touchline.agents.registry.baselines import BARE_NAMES, VERSIONED, as_stored, versioned
from touchline.agents.registry.kind import AgentKind
from touchline.agents.registry.spec import AgentSpec, settings_of
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.envs.core.game import AnyGame

__all__ = [
    "BARE_NAMES",
    "VERSIONED",
    "AgentKind",
    "AgentSpec",
    "as_stored",
    "settings_of",
    "versioned",
]

KINDS: list[type[AgentKind]] = [
    baselines.Baseline,
    code.Chat,
    programs.ProgramCommand,
    files.PolicyFolder,
    files.PolicyFile,
    files.ModelFile,
    code.ImportedFactory,
]
"""The first that claims a name has it, so no folder changes what a baseline's name means."""
AGENT_FORMS = ", ".join(form for kind in KINDS for form in kind.forms)


def named_agent(text: str | os.PathLike[str]) -> AgentKind:
    """What is known of an agent from its name, without running any of its code."""
    spec = AgentSpec.parse(text)
    for kind in KINDS:
        if kind.claims(spec.name):
            return kind(spec.name, settings_of(spec))
    known = [form.partition(",")[0] for kind in KINDS for form in kind.forms]
    raise OptionError(f"unknown agent {quoted(spec.name)}; {suggestion(spec.name, known)}")


def load_agent(agent: str | Agent, game: AnyGame) -> Agent:
    """Make the agent that a name stands for, as the command line does.

    Args:
        agent: A baseline such as `pretrained`, the path of a policy file or of a run's folder,
            `model.zip`, `chat`, `package.module:factory` or `path/file.py:factory`, and then any
            settings, as in `search,simulations=2000`; or a program, as in `cmd:node bot.js`.
            A baseline's bare name means the newest version that the game has. An agent is
            returned as it is.
        game: The game, with its options, that it is to play.

    Returns:
        A function from `Views` to an action for each row.
    """
    if callable(agent):
        return agent
    if not isinstance(agent, str):
        raise OptionError(f"an agent is a name or a function, not {quoted(agent)}")
    return named_agent(agent).load(game)
