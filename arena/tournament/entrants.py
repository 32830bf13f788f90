"""From the agents that a user names to entrants, which can be sent to another machine."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import cloudpickle

from touchline.agents.abilities import abilities
from touchline.agents.fingerprints import Fingerprint, changed
from touchline.agents.fingerprints.objects import function_fingerprint, pickled
from touchline.agents.registry import AgentKind, AgentSpec, named_agent, versioned
from touchline.agents.running.drivers import Player
from touchline.agents.views import Agent
from touchline.arena.text import printable
from touchline.arena.tournament.plan import MAX_AGENTS, Entry
from touchline.envs.core.errors import OptionError, TouchlineError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import composed

Named: TypeAlias = str | os.PathLike[str] | Agent
Agents: TypeAlias = Sequence[Named] | Mapping[str, Named]


class UnfitWorkerError(OptionError):
    """What an entrant rests on is missing or has changed here, which must not cost it games."""


class LoadError(OptionError):
    """Entrants that cannot be loaded. `lines` has the causes, and `summary` counts them."""

    def __init__(self, causes: Mapping[str, str], can_skip: bool = False) -> None:
        self.lines = [
            cause if quoted(name) in cause else f"cannot load agent {quoted(name)}: {cause}"
            for name, cause in causes.items()
        ]
        advice = "; --skip-broken lets the others play" * can_skip
        self.summary = f"{len(causes)} agents cannot be loaded{advice}"
        several = "\n".join([f"{self.summary}:", *self.lines])
        super().__init__(several if len(causes) > 1 else self.lines[0] + advice)

    def __reduce__(self) -> tuple[Any, ...]:
        return OptionError, (str(self),)


@dataclass(frozen=True)
class Entrant:
    """An agent by name, with the content of its files; or a pickled function."""

    entry: Entry
    named: AgentKind | None
    contents: Sequence[bytes] = field(repr=False)
    remote: bool
    """Whether it plays in a process of its own, against the clock."""
    refusal: str | None = None
    """Why it cannot be loaded."""

    @property
    def may_remember_deals(self) -> bool:
        is_asked = self.remote and self.entry.retired is None
        return is_asked and (self.named is None or self.named.may_remember_deals())

    def require_unchanged(self, now: Fingerprint) -> None:
        if part := changed(self.entry.fingerprint or {}, now):
            raise UnfitWorkerError(
                f"agent {quoted(self.entry.name)} is not the one that began this tournament: "
                f"{part} has changed. Put it back, or choose another folder"
            )

    def code_fingerprint(self, game: AnyGame) -> Fingerprint:
        if self.named is None:
            return function_fingerprint(self.load(game))
        return self.named.code_fingerprint()

    def load(self, game: AnyGame) -> Agent:
        if (named := self.named) is None:
            function: Agent = cloudpickle.loads(self.contents[0])
            return function
        if not self.contents:
            return named.load(game)
        with tempfile.TemporaryDirectory() as folder:
            copies = {
                path: f"{folder}/{n}{Path(path).suffix}" for n, path in enumerate(named.files())
            }
            for copy, content in zip(copies.values(), self.contents, strict=False):
                Path(copy).write_bytes(content)
            settings = {key: copies.get(str(value), value) for key, value in named.settings.items()}
            name = copies.get(named.name, named.name)
            try:
                return replace(named, name=name, settings=settings).load(game)
            except OptionError as refusal:
                raise OptionError(str(refusal).replace(name, named.name)) from None


def refusals(entrants: Iterable[Entrant]) -> dict[str, str]:
    """By name, why each of those that cannot be loaded cannot."""
    return {one.entry.name: one.refusal for one in entrants if one.refusal is not None}


def expanded(label: str | None, agent: Any) -> Iterator[tuple[str | None, str | Agent]]:
    """The agent, or each policy of a folder, with its label if it has one."""
    if callable(agent):
        yield label or getattr(agent, "__name__", type(agent).__name__), agent
        return
    if not isinstance(agent, str | os.PathLike):
        raise OptionError(f"an agent is a name, a path or a function, not {quoted(agent)}")
    paths = None
    with contextlib.suppress(OptionError):  # `entrant_of` will find the same
        paths = named_agent(agent).policies_inside()
    if not paths:  # a path must not come to read as a command
        yield label, agent.strip() if isinstance(agent, str) else str(AgentSpec.parse(agent))
        return
    for path in paths:
        text = str(AgentSpec.parse(agent)._replace(name=str(path)))
        yield label and f"{label}/{path.stem}", text


def _pickled(name: str, function: Agent) -> bytes:
    try:
        return pickled(function)
    except Exception as failure:  # pickling runs the user's code
        raise OptionError(
            f"agent {quoted(name)} cannot be sent to its process ({failure}); "
            "name it as package.module:factory"
        ) from failure


def entrant_of(name: str, agent: str | Agent, game: AnyGame, clocked: bool) -> Entrant:
    """Touchline's own agents are loaded here. A user's code never runs in this process.

    One that cannot be loaded has a `refusal`, so that all such can be named together.
    """
    try:
        return _entrant_of(name, agent, game, clocked)
    except TouchlineError as refusal:
        entry = Entry(
            name=name, agent=printable(agent, 2000) if isinstance(agent, str) else None, lot=1
        )
        return Entrant(entry, None, [], remote=True, refusal=printable(str(refusal), 1000))


def _entrant_of(name: str, agent: str | Agent, game: AnyGame, clocked: bool) -> Entrant:
    if not isinstance(agent, str):
        entry = Entry(name=name, agent=None, lot=abilities(agent).chunk_size)
        return Entrant(entry, None, [_pickled(name, agent)], remote=True)
    if (named := named_agent(agent)).policies_inside() == []:
        raise OptionError(f"the folder {named.name!r} holds no snapshots and no policy")
    named.command()  # which must split into words
    chunk_size, player, remote = named.chunk_size(), Player.PYTHON, True
    if named.is_trusted():
        can = abilities(named.load(game))
        chunk_size, player, remote = can.chunk_size, can.player_in(game), can.is_slow and clocked
    contents = named.read_files()
    entry = Entry(
        name=name,
        agent=printable(agent, 2000),
        sha256=hashlib.sha256(b"".join(contents)).hexdigest() if contents else None,
        compiled=None if player == Player.PYTHON else player.name.lower(),
        lot=chunk_size,
    )
    return Entrant(entry, named, contents, remote)


def labelled(agents: Agents) -> list[tuple[str | None, Named]]:
    if isinstance(agents, Mapping):
        return [(str(label), agent) for label, agent in agents.items()]
    if isinstance(agents, str) or not isinstance(agents, Sequence):
        raise OptionError(f"agents must be a list, or a dict by name, not {quoted(agents)}")
    return [(None, agent) for agent in agents]


def enter(
    agents: Agents,
    game: AnyGame,
    clocked: bool,
    stored: Sequence[Entry] = (),
    left_out: Collection[str] = (),
) -> tuple[list[Entrant], int]:
    """The entrants under distinct names, and how many of them the first agent stands for.

    A baseline's bare name means the version that has its place among the `stored` entries. Those
    that were `left_out` have none.
    """
    groups = [[*expanded(label, agent)] for label, agent in labelled(agents)]
    if not 2 <= (count := sum(map(len, groups))) <= MAX_AGENTS:
        raise OptionError(f"a tournament takes 2 to {MAX_AGENTS} agents, not {count}")
    entrants: dict[str, Entrant] = {}
    held = (entry.agent for entry in stored)
    for label, given in (one for group in groups for one in group):
        is_out = printable(composed(label or versioned(str(given), game))) in left_out
        earlier = None if is_out else next(held, None)
        agent = versioned(given, game, earlier) if isinstance(given, str) else given
        shown = printable(composed(label or agent))
        name, copy = shown, 1
        while name in entrants:
            copy += 1
            name = f"{shown} #{copy}"
        entrants[name] = entrant_of(name, agent, game, clocked)
    return list(entrants.values()), len(groups[0])
