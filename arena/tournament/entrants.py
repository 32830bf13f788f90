"""From the agents that a user names to entrants, which can be sent to another machine."""

import hashlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import cloudpickle

from touchline.agents.abilities import abilities
from touchline.agents.fingerprints import Fingerprint, named_code_fingerprint
from touchline.agents.fingerprints.objects import function_fingerprint
from touchline.agents.policy import read_origin
from touchline.agents.policy.sb3.model_file import NORMALIZE_FILE, trusted_bytes
from touchline.agents.registry import AgentSpec, load_agent, settings_of
from touchline.agents.running.builtin import BuiltIn
from touchline.agents.search.agent import Search
from touchline.agents.views import Agent
from touchline.arena.text import printable
from touchline.arena.tournament.plan import MAX_AGENTS, MAX_CHUNK, Entry
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import composed

Named: TypeAlias = str | os.PathLike[str] | Agent
Agents: TypeAlias = Sequence[Named] | Mapping[str, Named]
_BULK_CHUNK, _SEARCH_CHUNK = 512, 16
_CHAT_CHUNK = 1
"""A language model answers row by row, so several games at once would run out the move's clock."""


@dataclass(frozen=True)
class Entrant:
    """An agent by name, with the bytes of its file if it has one; or a pickled function."""

    entry: Entry
    spec: str | None
    content: bytes = field(default=b"", repr=False)
    remote: bool = False
    """Whether it plays in a process of its own, against the clock."""
    statistics: bytes = field(default=b"", repr=False)
    """The file that a model's setting `normalize` names."""

    def code_fingerprint(self, game: AnyGame) -> Fingerprint:
        if self.spec is None:
            return function_fingerprint(self.load(game))
        return named_code_fingerprint(self.spec)

    def load(self, game: AnyGame) -> Agent:
        if self.spec is None:
            function: Agent = cloudpickle.loads(self.content)
            return function
        if not self.content:
            return load_agent(self.spec, game)
        spec = AgentSpec.parse(self.spec)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"agent{spec.name[-4:]}")
            path.write_bytes(self.content)
            copied = spec._replace(name=str(path))
            if self.statistics:
                (statistics := Path(folder, "normalize.pkl")).write_bytes(self.statistics)
                kept = [
                    one for one in spec.settings if one.partition("=")[0].strip() != "normalize"
                ]
                copied = copied._replace(settings=(*kept, f"normalize={statistics}"))
            try:
                return load_agent(str(copied), game)
            except OptionError as refusal:
                raise OptionError(str(refusal).replace(str(path), spec.name)) from None


def _expanded(label: str | None, agent: Any) -> Iterator[tuple[str, str | Agent]]:
    if callable(agent):
        yield label or getattr(agent, "__name__", type(agent).__name__), agent
        return
    if not isinstance(agent, str | os.PathLike):
        raise OptionError(f"an agent is a name, a path or a function, not {quoted(agent)}")
    spec, text = AgentSpec.parse(agent), os.fspath(agent).strip()
    if spec.kind != "folder":
        yield label or text, text
        return
    if not (paths := spec.policy_files()):
        raise OptionError(f"the folder {spec.name!r} holds no snapshots and no policy")
    for path in paths:
        text = str(spec._replace(name=str(path)))
        yield f"{label}/{path.stem}" if label else text, text


def _pickled(name: str, function: Agent) -> bytes:
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as failure:  # pickling runs the user's code
        raise OptionError(
            f"agent {quoted(name)} cannot be sent to its process ({failure}); "
            "name it as package.module:factory"
        ) from failure


def _with_file(
    entry: Entry, spec: str, content: bytes, remote: bool, statistics: bytes = b""
) -> Entrant:
    hashed = entry.model_copy(update={"sha256": hashlib.sha256(content + statistics).hexdigest()})
    return Entrant(hashed, spec, content, remote, statistics)


def entrant_of(name: str, agent: str | Agent, game: AnyGame, clocked: bool) -> Entrant:
    """Touchline's own agents are loaded here. A user's code never runs in this process."""
    if not isinstance(agent, str):
        entry = Entry(name=name, agent=None, lot=abilities(agent).chunk_size)
        return Entrant(entry, None, _pickled(name, agent), remote=True)
    entry = Entry(name=name, agent=printable(agent, 2000), lot=_BULK_CHUNK)
    if (spec := AgentSpec.parse(agent)).kind == "policy":
        searches = "simulations" in settings_of(spec)
        if own_network := "network" in settings_of(spec):
            read_origin(spec.name)  # which checks the file, and imports nothing
        else:
            load_agent(agent, game)  # so that a refusal names the path that was given
        entry = entry.model_copy(update={"lot": _SEARCH_CHUNK}) if searches else entry
        remote = own_network or (searches and clocked)
        return _with_file(entry, agent, Path(spec.name).read_bytes(), remote)
    if spec.kind == "model":
        settings = settings_of(spec)
        content = trusted_bytes(spec.name, settings.get("trust", False))
        path = settings.get("normalize", False)
        statistics = b"" if path is False else NORMALIZE_FILE.read_bytes(path)
        return _with_file(entry, agent, content, True, statistics)
    if spec.kind == "chat":
        return Entrant(entry.model_copy(update={"lot": _CHAT_CHUNK}), agent, remote=True)
    if spec.kind == "factory":
        return Entrant(entry, agent, remote=True)
    loaded = load_agent(agent, game)
    if isinstance(loaded, BuiltIn):
        update = {"compiled": loaded.player.name.lower(), "lot": MAX_CHUNK}
        return Entrant(entry.model_copy(update=update), agent)
    if isinstance(loaded, Search):
        return Entrant(entry.model_copy(update={"lot": _SEARCH_CHUNK}), agent, remote=clocked)
    return Entrant(entry, agent)


def labelled(agents: Agents) -> list[tuple[str | None, Named]]:
    if isinstance(agents, Mapping):
        return [(str(label), agent) for label, agent in agents.items()]
    if isinstance(agents, str) or not isinstance(agents, Sequence):
        raise OptionError(f"agents must be a list, or a dict by name, not {quoted(agents)}")
    return [(None, agent) for agent in agents]


def enter(agents: Agents, game: AnyGame, clocked: bool) -> tuple[list[Entrant], int]:
    """The entrants under distinct names, and how many of them the first agent stands for."""
    groups = [[*_expanded(label, agent)] for label, agent in labelled(agents)]
    if not 2 <= (count := sum(map(len, groups))) <= MAX_AGENTS:
        raise OptionError(f"a tournament takes 2 to {MAX_AGENTS} agents, not {count}")
    entrants: dict[str, Entrant] = {}
    for label, agent in (one for group in groups for one in group):
        shown = printable(composed(label))
        name, copy = shown, 1
        while name in entrants:
            copy += 1
            name = f"{shown} #{copy}"
        entrants[name] = entrant_of(name, agent, game, clocked)
    return list(entrants.values()), len(groups[0])
