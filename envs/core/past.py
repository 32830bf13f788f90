"""What one viewer has seen so far, as a chain that later moments and other futures share."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from touchline.envs.core import moves
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.game import AnyGame, SeatView

Move = int | tuple[float, ...]
"""An action or a `Command`; or the components of a vector."""
_PART = re.compile(r".+(?:\n[ \t].*)*")
"""A line with the indented ones below it, which mean little apart."""


class Saw(NamedTuple):
    seat: int
    observation: bytes


class Chose(NamedTuple):
    seat: int
    action: Move

    def __repr__(self) -> str:
        """An information state is a digest of this, so users' tables of them rest on it."""
        return f"_Chose(seat={self.seat}, action={self.action!r})"


Entry = Event | Saw | Chose


class Told(NamedTuple):
    lines: list[str]
    """What one entry adds."""
    view: list[str]
    """The seat's last view in words, in parts."""


class Past:
    """An `entry` and the past `before` it. Each digest and each line is made only once."""

    __slots__ = ("_digest", "_lines", "_told", "before", "entry")

    def __init__(self, before: "Past | None" = None, entry: Entry | None = None) -> None:
        self.before, self.entry = before, entry
        self._digest = None if before else b""
        self._told = None if before else Told([], [])
        self._lines: list[str] | None = None

    def after(self, entries: Iterable[Entry]) -> "Past":
        past = self
        for entry in entries:
            past = Past(past, entry)
        return past

    def backwards(self) -> Iterator[Entry]:
        past = self
        while past.before and past.entry:
            yield past.entry
            past = past.before

    def _since(self, made: str) -> tuple["Past", list[tuple["Past", Entry]]]:
        """The latest link that has its field `made`, or else the first; and those after it."""
        past, later = self, []
        while getattr(past, made) is None and past.before and past.entry:
            later.append((past, past.entry))
            past = past.before
        return past, later[::-1]

    def digest(self) -> bytes:
        known, later = self._since("_digest")
        digest = known._digest or b""
        for past, entry in later:
            content = entry.observation if isinstance(entry, Saw) else repr(entry).encode()
            digest = past._digest = hashlib.sha256(digest + content).digest()
        return digest

    def in_words(self, game: AnyGame, last: Entry | None) -> list[str]:
        """All entries, and then `last`. The whole text moves along to the latest link asked."""
        known, later = self._since("_lines")
        lines, known._lines, told = known._lines or [], None, known._told or Told([], [])
        for past, entry in later:
            told = past._told = past._told or _tell(game, told, entry)
            lines += told.lines
        whole = lines + (_tell(game, told, last).lines if last else [])
        self._lines = lines
        return whole


def _tell(game: AnyGame, told: Told, entry: Entry) -> Told:
    if isinstance(entry, Event):
        return Told([game.narrate(entry)], told.view)
    if isinstance(entry, Chose):
        return Told([f"You choose: {moves.action_name(game, entry.action)}"], told.view)
    numbers = game.layout.decode(np.frombuffer(entry.observation, game.layout.dtype), game.seats)
    parts = _PART.findall(game.describe(SeatView(numbers, entry.seat, game.seats, (), None)))
    changes = [f"  {line}" for line in _changes(told.view, parts)]
    return Told(["You see:", *changes] if changes else [], parts)


def _changes(before: list[str], after: list[str]) -> Iterator[str]:
    """The lines of the parts that are new, and a note on each that is gone with no successor."""
    for kind, *bounds in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        old, new = before[bounds[0] : bounds[1]], after[bounds[2] : bounds[3]]
        if kind == "delete":
            yield from (f"No longer: {part.splitlines()[0]}" for part in old if part not in after)
        elif kind != "equal":
            yield from (line for part in new for line in part.splitlines())
