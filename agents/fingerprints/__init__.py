"""What a result rests on, as hashes, so that a run is never resumed with something else."""

from collections.abc import Mapping
from pathlib import Path

from touchline.agents.fingerprints.files import FILE, file_fingerprint, rehashed
from touchline.agents.fingerprints.modules import module_fingerprint
from touchline.agents.registry import AgentSpec, settings_of
from touchline.envs.core.game import AnyGame

Fingerprint = dict[str, str]
"""The SHA-256 of each part, by the words for that part."""


def code_fingerprint(name: str) -> Fingerprint:
    """Of `module:attribute`: that module, and the user's own modules that it imports."""
    return module_fingerprint([name.partition(":")[0]])


def named_code_fingerprint(agent: str) -> Fingerprint:
    """Of the code that an agent names: its factory, its network's class or its chat model."""
    spec = AgentSpec.parse(agent)
    if spec.kind == "factory":
        return code_fingerprint(spec.name)
    settings = settings_of(spec)
    code = settings.get("model" if spec.kind == "chat" else "network")
    return code_fingerprint(code) if isinstance(code, str) else {}


def agent_fingerprint(agent: str) -> Fingerprint:
    """Of the files and the code that an agent names. A baseline's name alone fixes how it plays."""
    spec = AgentSpec.parse(agent)
    files: dict[str, list[object]] = {
        "folder": [Path(spec.name, "policy.npz")],
        "policy": [spec.name],
        "model": [spec.name, settings_of(spec).get("normalize")],
    }
    named = (str(one) for one in files.get(spec.kind, []) if one)
    return file_fingerprint(named) | named_code_fingerprint(agent)


def game_fingerprint(game: AnyGame) -> Fingerprint:
    """Of a game from another package. The version of one of ours fixes its rules."""
    return module_fingerprint([type(game).__module__, (game.agents or "").partition(":")[0]])


def changed(stored: Mapping[str, str], now: Mapping[str, str]) -> str | None:
    """The first stored part that is no longer the same. A file that `now` lacks is read again."""
    for part, digest in stored.items():
        found = rehashed(part) if part not in now and part.startswith(FILE) else now.get(part)
        if found != digest:
            return part
    return None
