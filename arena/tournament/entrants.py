"""From the agents that a user names to entrants, which can be sent to another machine."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from touchline.agents.builtin import BuiltIn
from touchline.agents.drivers import Player
from touchline.agents.loading import BASELINES, load_agent
from touchline.agents.search.agent import Search
from touchline.agents.views import Agent
from touchline.arena.text import printable
from touchline.arena.tournament.plan import MAX_AGENTS, MAX_CHUNK, Entry
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame

Named: TypeAlias = str | os.PathLike[str] | Agent
Agents: TypeAlias = Sequence[Named] | Mapping[str, Named]
_BULK_CHUNK, _SEARCH_CHUNK = 512, 16
_SETTINGS = re.compile(r"(?s)(.*?)((?:,\s*\w+\s*=[^,]*)*)")


@dataclass(frozen=True)
class Entrant:
    """An agent by name, with its policy's bytes if it has a file; or a pickled function."""

    entry: Entry
    spec: str | None
    content: bytes = field(default=b"", repr=False)
    remote: bool = False
    """Whether it plays in a process of its own, against the clock."""

    def load(self, game: AnyGame) -> Agent:
        if self.spec is None:
            import cloudpickle

            function: Agent = cloudpickle.loads(self.content)
            return function
        if not self.content:
            return load_agent(self.spec, game)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "policy.npz")
            path.write_bytes(self.content)
            return load_agent(f"{path}{_split(self.spec)[1]}", game)


def compiled_agent(entry: Entry) -> BuiltIn | None:
    return None if entry.compiled is None else BuiltIn(Player[entry.compiled.upper()])


def _split(spec: str) -> tuple[str, str]:
    """The name or path, and the settings with their leading comma."""
    match = _SETTINGS.fullmatch(spec)
    assert match is not None
    return match[1].strip(), match[2]


def _policies_in(folder: Path) -> list[Path]:
    """A run's snapshots and its last policy; or, in any other folder, the `.npz` files."""
    snapshots, last = sorted(folder.glob("snapshots/[!.]*.npz")), folder / "policy.npz"
    if not last.is_file():
        return snapshots or sorted(folder.glob("[!.]*.npz"))
    repeated = snapshots and snapshots[-1].read_bytes() == last.read_bytes()
    return snapshots if repeated else [*snapshots, last]


def _expanded(label: str | None, agent: Any) -> Iterator[tuple[str, str | Agent]]:
    if callable(agent):
        yield label or getattr(agent, "__name__", type(agent).__name__), agent
        return
    if not isinstance(agent, str | os.PathLike):
        raise OptionError(f"an agent is a name, a path or a function, not {quoted(agent)}")
    spec = os.fspath(agent).strip()
    name, settings = _split(spec)
    if name.casefold() in BASELINES or not os.path.isdir(name):
        yield label or spec, spec
        return
    if not (paths := _policies_in(Path(name))):
        raise OptionError(f"the folder {name!r} holds no snapshots and no policy")
    for path in paths:
        yield f"{label}/{path.stem}" if label else f"{path}{settings}", f"{path}{settings}"


def _pickled(name: str, function: Agent) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as failure:  # pickling runs the user's code
        raise OptionError(
            f"agent {quoted(name)} cannot be sent to its process ({failure}); "
            "name it as package.module:factory"
        ) from failure


def _entrant(name: str, agent: str | Agent, game: AnyGame, clocked: bool) -> Entrant:
    """Touchline's own agents are loaded here. A user's code never runs in this process."""
    if not isinstance(agent, str):
        entry = Entry(name=name, agent=None, lot=_BULK_CHUNK)
        return Entrant(entry, None, _pickled(name, agent), remote=True)
    entry, head = Entry(name=name, agent=printable(agent, 2000), lot=_BULK_CHUNK), _split(agent)[0]
    if head.casefold().endswith(".npz"):
        load_agent(agent, game)  # so that a refusal names the path that was given
        content = Path(head).read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        return Entrant(entry.model_copy(update={"sha256": digest}), agent, content)
    if ":" in head.partition(",")[0]:
        return Entrant(entry, agent, remote=True)
    loaded = load_agent(agent, game)
    if isinstance(loaded, BuiltIn):
        update = {"compiled": loaded.player.name.lower(), "lot": MAX_CHUNK}
        return Entrant(entry.model_copy(update=update), agent)
    if isinstance(loaded, Search):
        return Entrant(entry.model_copy(update={"lot": _SEARCH_CHUNK}), agent, remote=clocked)
    return Entrant(entry, agent)


def enter(agents: Agents, game: AnyGame, clocked: bool) -> tuple[list[Entrant], int]:
    """The entrants under distinct names, and how many of them the first agent stands for."""
    if isinstance(agents, str) or not isinstance(agents, Sequence | Mapping):
        raise OptionError(f"agents must be a list, or a dict by name, not {quoted(agents)}")
    if isinstance(agents, Mapping):
        groups = [[*_expanded(str(label), agent)] for label, agent in agents.items()]
    else:
        groups = [[*_expanded(None, agent)] for agent in agents]
    if not 2 <= (count := sum(map(len, groups))) <= MAX_AGENTS:
        raise OptionError(f"a tournament takes 2 to {MAX_AGENTS} agents, not {count}")
    entrants: dict[str, Entrant] = {}
    for label, agent in (one for group in groups for one in group):
        name, copy = printable(label), 1
        while name in entrants:
            copy += 1
            name = f"{printable(label)} #{copy}"
        entrants[name] = _entrant(name, agent, game, clocked)
    return list(entrants.values()), len(groups[0])


def under(entrants: Sequence[Entrant], entries: Sequence[Entry]) -> list[Entrant]:
    """The entrants as a stored plan has them."""
    return [replace(one, entry=entry) for one, entry in zip(entrants, entries, strict=True)]
