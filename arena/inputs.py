"""The files that a match's agents use, which its outputs must not replace."""

from collections.abc import Iterable
from pathlib import Path

from touchline.agents.registry import AgentSpec, settings_of


def agent_files(agents: Iterable[object]) -> list[Path]:
    """Their policies and models, and whatever their settings may name, such as a belief."""
    files: list[Path] = []
    for spec in (AgentSpec.parse(agent) for agent in agents if isinstance(agent, str)):
        files += [Path(spec.name)] if spec.kind == "model" else spec.policy_files()
        files += [Path(value) for value in settings_of(spec).values() if isinstance(value, str)]
    return files
