"""The files that a match's agents use, which its outputs must not replace."""

from collections.abc import Iterable
from pathlib import Path

from touchline.agents.registry import named_agent


def agent_files(agents: Iterable[object]) -> list[Path]:
    """Their policies and models, and whatever their settings may name, such as a belief."""
    files: list[Path] = []
    for named in (named_agent(agent) for agent in agents if isinstance(agent, str)):
        words = [value for value in named.settings.values() if isinstance(value, str)]
        files += [*named.policy_files(), *map(Path, [*named.files(), *words])]
    return files
