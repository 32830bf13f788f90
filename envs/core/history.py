"""Perfect recall: all that each seat has seen since the deal.

A game keeps only its start and its moves. They are played again when somebody asks, so that those
who never ask pay nothing more.

A seat recalls the public events, its own actions, and its view at the deal and at each of its own
decisions. Its views in between are left out: they would show who else was asked to react.
"""

import hashlib
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core import moves, seat_view
from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.record import Event, Status, read_news
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.game import AnyGame, SeatView, copy_of

Move = int | tuple[float, ...]
"""An action or a `Command`; or the components of a vector."""
Result = TypeVar("Result")
_PART = re.compile(r".+(?:\n[ \t].*)*")
"""A line with the indented ones below it, which mean little apart."""


class _Saw(NamedTuple):
    seat: int
    observation: bytes


class _Chose(NamedTuple):
    seat: int
    action: Move


Entry = Event | _Saw | _Chose


def _is_for(seat: int | None, entry: Entry | None) -> bool:
    return entry is not None and (isinstance(entry, Event) or entry.seat == seat)


class History:
    """One game's start and `moves`, to which its owner appends each decision.

    `first` is the command that starts the game from `states`, or `None` if it is under way.
    """

    def __init__(self, game: AnyGame, states: NDArray[Any], first: Command | None) -> None:
        self.game, self.moves = game, list[Move]()
        self.streams: Mapping[int, int] = {}
        """By a move's index, the random stream that the owner gave the game just before it."""
        self._states, self._first = copy_of(states), first
        self._entries: list[Entry | None] = []
        self._marks: list[int] = []
        """How many entries there were before each move. It is empty until somebody asks."""
        self._scans: dict[tuple[str, int | None], list[Any]] = {}
        self._origin: tuple[History, int, int] | None = None
        """Of a determinized copy: the true history, how many moves of it, and for which seat."""

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.moves, twin._entries, twin._marks = self.moves[:], self._entries[:], self._marks[:]
        twin._states = copy_of(self._states)
        twin._scans = {key: results[:] for key, results in self._scans.items()}
        return twin

    def __getstate__(self) -> dict[str, Any]:
        if self._origin is not None:  # a determinized copy must not take the true cards along
            self.replay(0)
        return vars(self)

    def replay(self, count: int) -> int:
        """Make the entries of the first `count` moves, and return how many they are."""
        unopened: list[History] = [self]
        while origin := unopened[-1]._origin:
            unopened.append(origin[0])
        for history in reversed(unopened):
            if not history._marks:
                history._open()
        for move in self.moves[len(self._marks) - 1 : count]:
            self._entries.append(self._saw(int(self._states["seat"][0])))
            if (stream := self.streams.get(len(self._marks) - 1)) is not None:
                self._states["rng"] = stream
            self._play(move, chosen=True)
            self._settle()
        return self._marks[count]

    def _open(self) -> None:
        kept = None
        if self._origin is not None:
            (true, count, kept), self._origin = self._origin, None
            size = true.replay(count)
            self._entries += [e if _is_for(kept, e) else None for e in true._entries[:size]]
            for (kind, seat), results in true._scans.items():
                # The other seats' pasts are made up, so they keep what a spectator saw.
                for heir in (None, *range(self.game.seats)):
                    if seat == (kept if heir == kept else None):
                        self._scans[kind, heir] = results[: size + 1]
        elif self._first == Command.DEAL:
            self._play(Command.DEAL)
        else:
            self._entries += read_news(self._states[0])
            if self._first is not None:
                self._play(self._first)
        self._entries += [self._saw(seat) for seat in range(self.game.seats) if seat != kept]
        if self._first is None:
            self._marks.append(len(self._entries))
        else:
            self._settle()

    def _saw(self, seat: int) -> _Saw:
        return _Saw(seat, seat_view.view_of(self.game, self._states, seat).tobytes())

    def _play(self, move: Move, chosen: bool = False) -> None:
        """One move at a time, since a record keeps only the last few events."""
        states, seat = self._states, int(self._states["seat"][0])
        states["news"], states["next_news"] = 0, 0
        action, vector = (Command.VECTOR, move) if isinstance(move, tuple) else (move, ())
        act_once = self.game.rules.compiled(single_step.act_once)
        played = act_once(states, int(action), np.array(vector, dtype=np.float32))
        if chosen and played != Command.FORFEIT:
            self._entries.append(_Chose(seat, move if isinstance(move, tuple) else played))
        self._entries += read_news(states[0])

    def _settle(self) -> None:
        while len(legal := members(self._states["legal"][0])) == 1:
            self._play(legal[0])
        self._marks.append(len(self._entries))

    def entries(self, count: int) -> list[Entry | None]:
        return self._entries[: self.replay(count)]

    def scan(
        self, step: Callable[[Result, Entry], Result], start: Result, seat: int | None, count: int
    ) -> list[Result]:
        """The running results of `step` over a seat's entries, each of which is made only once."""
        size = self.replay(count)
        results = self._scans.setdefault((step.__name__, seat), [start])
        for entry in self._entries[len(results) - 1 : size]:
            results.append(
                step(results[-1], entry) if entry and _is_for(seat, entry) else results[-1]
            )
        return results[: size + 1]


def _chained(digest: bytes, entry: Entry) -> bytes:
    content = entry.observation if isinstance(entry, _Saw) else repr(entry).encode()
    return hashlib.sha256(digest + content).digest()


class _Told(NamedTuple):
    lines: list[str]
    """What one entry adds."""
    view: list[str]
    """The seat's last view in words, in parts."""


def _changes(before: list[str], after: list[str]) -> Iterator[str]:
    """The lines of the parts that are new, and a note on each that is gone with no successor."""
    for kind, *bounds in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        old, new = before[bounds[0] : bounds[1]], after[bounds[2] : bounds[3]]
        if kind == "delete":
            yield from (f"No longer: {part.splitlines()[0]}" for part in old if part not in after)
        elif kind != "equal":
            yield from (line for part in new for line in part.splitlines())


class Recall(NamedTuple):
    """A history after some of its `moves`, when its game stood at `states`."""

    history: History
    moves: int
    states: NDArray[Any]

    def _now(self, seat: int) -> _Saw:
        return _Saw(seat, seat_view.view_of(self.history.game, self.states, seat).tobytes())

    def _tell(self, told: _Told, entry: Entry) -> _Told:
        game = self.history.game
        if isinstance(entry, Event):
            return _Told([game.narrate(entry)], told.view)
        if isinstance(entry, _Chose):
            return _Told([f"You choose: {moves.action_name(game, entry.action)}"], told.view)
        numbers = game.layout.decode(
            np.frombuffer(entry.observation, game.layout.dtype), game.seats
        )
        view = game.describe(SeatView(numbers, entry.seat, game.seats, (), None))
        parts = _PART.findall(view)
        changes = [f"  {line}" for line in _changes(told.view, parts)]
        return _Told(["You see:", *changes] if changes else [], parts)

    def lines(self, seat: int | None) -> list[str]:
        """All that the seat has seen, in words. Later calls only add to it."""
        state, game = self.states[0], self.history.game
        told = self.history.scan(self._tell, _Told([], []), seat, self.moves)
        if seat is not None and (state["status"] != Status.LIVE or state["seat"] == seat):
            told.append(self._tell(told[-1], self._now(seat)))
        pairs = itertools.pairwise(told)
        lines = [line for old, new in pairs if new is not old for line in new.lines]
        result = seat_view.result_of(game, state)
        return lines if result is None else [*lines, result]

    def key(self, seat: int) -> str:
        """Equal for two games if the seat has seen and done the same in both."""
        state, game = self.states[0], self.history.game
        self.history.scan(_chained, b"", None, self.moves)  # determinized copies start from it
        past = self.history.scan(_chained, b"", seat, self.moves)[-1]
        legal = members(state["legal"]) if state["seat"] == seat else None
        result = seat_view.result_of(game, state)
        present = repr((seat, legal if result is None else result)).encode()
        return hashlib.sha256(past + self._now(seat).observation + present).hexdigest()

    def news(self, seat: int | None) -> list[str]:
        """Every event since the seat's last decision."""
        events = []
        for entry in reversed(self.history.entries(self.moves)):
            if isinstance(entry, Event):
                events.append(self.history.game.narrate(entry))
            elif isinstance(entry, _Chose) and entry.seat == seat:
                break
        return events[::-1]

    def determinized(self, seat: int, states: NDArray[Any]) -> History:
        """The history of a copy in which what `seat` cannot see is as in `states`."""
        history = History(self.history.game, states, None)
        history._origin = self.history, self.moves, seat
        return history


class Decisions(NamedTuple):
    """What `Views` are made from, a row a game. The arrays are copies."""

    states: NDArray[Any]
    episode_keys: NDArray[np.uint64]
    recall: Callable[[int], Recall] | None
