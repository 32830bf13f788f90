"""Which of the agents that are named for an addition are new, and which the tournament has."""

import os
from collections.abc import Sequence
from dataclasses import replace

from touchline.agents.registry import AgentSpec, as_stored, named_agent, versioned
from touchline.agents.views import Agent
from touchline.arena.text import printable
from touchline.arena.tournament.entrants import (
    Agents,
    Entrant,
    LoadError,
    entrant_of,
    expanded,
    labelled,
    refusals,
)
from touchline.arena.tournament.plan import MAX_AGENTS, Entry
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import composed


def _distinct(shown: str, taken: Sequence[str]) -> str:
    name, copy = shown, 1
    while name in taken:
        copy += 1
        name = f"{shown} #{copy}"
    return name


def _is_spelled(entry: Entry, agent: str | Agent) -> bool:
    """Whether the entry was named so. A bare baseline means the version that it holds."""
    if not isinstance(agent, str) or entry.agent is None:
        return not isinstance(agent, str) and entry.agent is None
    return bool(composed(printable(as_stored(agent, entry.agent), 2000)) == composed(entry.agent))


def _has_files_of(entry: Entry, entrant: Entrant) -> bool:
    """Whether the two have the same content and settings, wherever their files lie."""
    if entry.sha256 is None or entry.sha256 != entrant.entry.sha256:
        return False
    old, new = AgentSpec.parse(entry.agent or ""), AgentSpec.parse(entrant.entry.agent or "")
    return old._replace(name=new.name) == new


def _has_moved(entry: Entry, entrant: Entrant) -> bool:
    """Whether it is the entry's file by another path. A copy beside it is another agent."""
    if not _has_files_of(entry, entrant):
        return False
    old, new = (AgentSpec.parse(one.agent or "").name for one in (entry, entrant.entry))
    return not os.path.exists(old) or os.path.samefile(old, new)


def _as_stored(entry: Entry, entrant: Entrant) -> Entrant:
    if entry.sha256 != entrant.entry.sha256:
        raise OptionError(
            f"the tournament has another policy as {quoted(entry.name)}: the file has changed "
            "since. Put it back, and add the new one under another name"
        )
    return replace(entrant, entry=entry)


def _recalled(entry: Entry, game: AnyGame, clocked: bool) -> Entrant | None:
    """An agent that was not named again, if it runs our code alone. No file may start any other."""
    try:
        if entry.agent is None or not named_agent(entry.agent).is_trusted():
            return None
        entrant = entrant_of(entry.name, entry.agent, game, clocked)
        if entrant.refusal is not None:
            raise OptionError(entrant.refusal)
    except OptionError as refusal:
        raise OptionError(
            f"cannot load {quoted(entry.name)}, which is in the tournament: {refusal}. "
            "If it has moved, name it again"
        ) from None
    return _as_stored(entry, entrant)


class _Field:
    """The entrants by their numbers, as they are named one after another."""

    def __init__(self, stored: Sequence[Entry], game: AnyGame, clocked: bool) -> None:
        self._game, self._clocked = game, clocked
        self.unnamed = dict(enumerate(stored))
        self.entrants: dict[int, Entrant] = {}
        self._names = [composed(entry.name) for entry in stored]
        self._labels: list[str] = []

    def _entrant(self, name: str, agent: str | Agent, stored: str | None = None) -> Entrant:
        agent = versioned(agent, self._game, stored) if isinstance(agent, str) else agent
        return entrant_of(name, agent, self._game, self._clocked)

    def _known(self, number: int, agent: str | Agent) -> int:
        entry = self.unnamed.pop(number)
        entrant = self._entrant(entry.name, agent, entry.agent)
        if entrant.refusal is not None:
            raise LoadError(refusals([entrant]))
        if not (_is_spelled(entry, agent) or _has_files_of(entry, entrant)):
            raise OptionError(
                f"the tournament has {quoted(entry.name)} as "
                f"{quoted(entry.agent) if entry.agent else 'a function'}; "
                "give the new agent another label"
            )
        self.entrants[number] = _as_stored(entry, entrant)
        return number

    def _new(self, entrant: Entrant) -> int:
        self.entrants[len(self._names)] = entrant
        self._names.append(entrant.entry.name)
        return len(self._names) - 1

    def by_label(self, label: str, agent: str | Agent) -> int:
        self._labels.append(name := _distinct(printable(composed(label)), self._labels))
        for number, entry in self.unnamed.items():
            if name in (composed(entry.name), composed(entry.stored_name)):
                return self._known(number, agent)
        return self._new(self._entrant(_distinct(name, self._names), agent))

    def by_spelling(self, agent: str) -> int:
        for number, entry in self.unnamed.items():
            if _is_spelled(entry, agent):
                return self._known(number, agent)
        name = _distinct(printable(composed(versioned(agent, self._game))), self._names)
        entrant = self._entrant(name, agent)
        for number, entry in self.unnamed.items():
            if _has_moved(entry, entrant):
                return self._known(number, agent)
        return self._new(entrant)


def _refuse_past_the_limit(count: int) -> None:
    if count > MAX_AGENTS:
        raise OptionError(f"a tournament takes 2 to {MAX_AGENTS} agents, not {count}")


def joined(
    stored: Sequence[Entry], agents: Agents, game: AnyGame, clocked: bool
) -> tuple[list[Entrant], list[int]]:
    """The stored entrants and then the new ones; and the numbers of those that were named first."""
    groups = [[*expanded(label, agent)] for label, agent in labelled(agents)]
    _refuse_past_the_limit(sum(map(len, groups)))
    field = _Field(stored, game, clocked)
    numbers = [
        [
            field.by_label(label, agent) if label else field.by_spelling(str(agent))
            for label, agent in group
        ]
        for group in groups
    ]
    _refuse_past_the_limit(len(field.entrants) + len(field.unnamed))
    needed = []
    for number, entry in field.unnamed.items():
        if entrant := _recalled(entry, game, clocked):
            field.entrants[number] = entrant
        else:
            needed.append(quoted(entry.agent or entry.name))
    if needed:
        raise OptionError(
            f"name {', '.join(needed)} again, to add to this tournament: "
            "a stored file never starts an agent's own code"
        )
    return [field.entrants[n] for n in sorted(field.entrants)], numbers[0] if numbers else []
