"""Perfect recall: all that each seat has seen since the deal.

A game keeps only its start and its moves. They are played again when somebody asks, so that those
who never ask pay nothing more. Copies share the moves that they have in common, and all that was
made from them.

A seat recalls the public events, its own actions, and its view at the deal and at each of its own
decisions. Its views in between are left out: they would show who else was asked to react.
"""

import functools
import hashlib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core import seat_view
from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.record import Event, Status, read_news
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.game import AnyGame, copy_of
from touchline.envs.core.past import Chose, Entry, Move, Past, Saw

Pasts = dict[int | None, Past]
"""Each seat's, and under `None` a spectator's."""


class _Moment:
    """A game after a `move`, just before which it may have been given a new random `stream`."""

    __slots__ = ("before", "count", "forks", "move", "pasts", "states", "stream")

    def __init__(self, before: "_Moment | None", move: Move, stream: int | None = None) -> None:
        self.before, self.move, self.stream = before, move, stream
        self.count: int = before.count + 1 if before else 0
        self.pasts: Pasts = {}
        """Empty until somebody asks."""
        self.states: Any = None
        self.forks = False
        """Whether several games may go on from here, so that `states` is needed more than once."""


class Moves:
    """A list to add to, whose copies share what it holds so far."""

    def __init__(self, last: _Moment) -> None:
        self._last, self._new = last, list[Move]()
        self.append: Callable[[Move], None] = self._new.append  # as fast as a list's

    def __iadd__(self, moves: Iterable[Move]) -> Self:
        self._new += moves
        return self

    def __len__(self) -> int:
        return self._last.count + len(self._new)

    def moment(self, count: int | None = None) -> _Moment:
        """After `count` moves, or after all."""
        moment = self._last
        for move in self._new:
            moment = _Moment(moment, move)
        self._last, self._new[:] = moment, []
        while count is not None and moment.count > count and moment.before:
            moment = moment.before
        return moment


class _Start:
    """Where a history begins. All its copies share this."""

    def __init__(self, states: NDArray[Any], first: Command | None) -> None:
        self.states, self.first, self.moment = copy_of(states), first, _Moment(None, 0)
        self.origin: tuple[History, int] | None = None
        """Of a determinized copy, until somebody asks: the true history, and how many moves."""
        self.seat: int | None = None
        """The seat that such a copy is for."""
        self.own = self.public = Past()
        """What that seat and a spectator had seen of the true game."""


class History:
    """One game's start and `moves`, to which its owner appends each decision.

    `first` is the command that starts the game from `states`, or `None` if it is under way.
    """

    def __init__(self, game: AnyGame, states: NDArray[Any], first: Command | None) -> None:
        self.game, self._start = game, _Start(states, first)
        self.moves = Moves(self._start.moment)

    def _going_on_from(self, moment: _Moment) -> Self:
        twin = object.__new__(type(self))
        twin.game, twin._start, twin.moves = self.game, self._start, Moves(moment)
        return twin

    def _fork(self) -> _Moment:
        moment = self.moves.moment()
        moment.forks = True
        return moment

    def copy(self) -> Self:
        return self._going_on_from(self._fork())

    def then(self, move: Move, stream: int | None) -> Self:
        """A copy with one more move, before which the game may get a new random stream."""
        return self._going_on_from(_Moment(self._fork(), move, stream))

    def __getstate__(self) -> tuple[Any, ...]:
        """Lists, since a chain would overflow pickle's stack."""
        start, moment, played = self._start, self.moves.moment(), []
        if start.origin:  # a determinized copy must not take the true cards along
            self.pasts(0)
        while moment.before:
            played.append((moment.move, moment.stream))
            moment = moment.before
        seen = [[*past.backwards()][::-1] for past in (start.own, start.public)]
        return self.game, start.states, start.first, start.seat, seen, played[::-1]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.game, states, first, seat, seen, played = state
        start = self._start = _Start(states, first)
        start.seat, (start.own, start.public) = seat, map(Past().after, seen)
        moment = start.moment
        for move, stream in played:
            moment = _Moment(moment, move, stream)
        self.moves = Moves(moment)

    def pasts(self, count: int) -> Pasts:
        """What everyone had seen after `count` moves."""
        unopened: list[tuple[History, int]] = [(self, count)]
        while origin := unopened[-1][0]._start.origin:
            unopened.append(origin)
        pasts: Pasts = {}
        for history, moves in reversed(unopened):
            start = history._start
            if start.origin:
                start.own, start.public, start.origin = pasts[start.seat], pasts[None], None
            pasts = history._replay(history.moves.moment(moves))
        return pasts

    def _replay(self, last: _Moment) -> Pasts:
        moment, unplayed = last, []
        while moment.before and not moment.pasts:
            unplayed.append(moment)
            moment = moment.before
        if not moment.pasts:
            self._open()
        for following in reversed(unplayed):
            states = copy_of(moment.states)
            entries: list[Entry] = [_saw(self.game, states, int(states["seat"][0]))]
            if following.stream is not None:
                states["rng"] = following.stream
            entries += self._play(states, following.move, chosen=True) + self._settle(states)
            following.states, following.pasts = states, _after(moment.pasts, entries)
            if not moment.forks:
                moment.states = None
            moment = following
        return last.pasts

    def _open(self) -> None:
        start, seats = self._start, range(self.game.seats)
        states, entries = copy_of(start.states), list[Entry]()
        first = None if start.first is None else self.game.opened(states, start.first)
        if start.seat is None and first != Command.DEAL:
            entries += read_news(states[0])
        if first is not None:
            entries += self._play(states, first)
        entries += [_saw(self.game, states, seat) for seat in seats if seat != start.seat]
        if first is not None:
            entries += self._settle(states)
        # The other seats' pasts are made up, so they keep what a spectator saw.
        pasts = {seat: start.own if seat == start.seat else start.public for seat in (None, *seats)}
        start.moment.states, start.moment.pasts = states, _after(pasts, entries)

    def _play(self, states: NDArray[Any], move: Move, chosen: bool = False) -> list[Entry]:
        """One move at a time, since a record keeps only the last few events."""
        seat, entries = int(states["seat"][0]), list[Entry]()
        states["news"], states["next_news"] = 0, 0
        action, vector = (Command.VECTOR, move) if isinstance(move, tuple) else (move, ())
        act_once = self.game.rules.compiled(single_step.act_once)
        played = act_once(states, int(action), np.array(vector, dtype=np.float32))
        if chosen and played != Command.FORFEIT:
            entries.append(Chose(seat, move if isinstance(move, tuple) else played))
        return [*entries, *read_news(states[0])]

    def _settle(self, states: NDArray[Any]) -> list[Entry]:
        entries = []
        while len(legal := members(states["legal"][0])) == 1:
            entries += self._play(states, legal[0])
        return entries


class ToldHistory(History):
    """That of a game in another process, of which one seat's past and a spectator's are `told`."""

    def __init__(self, game: AnyGame, states: NDArray[Any], told: Callable[[], Pasts]) -> None:
        super().__init__(game, states, None)
        self._told = functools.cache(told)

    def _replay(self, last: _Moment) -> Pasts:
        return self._told()


def _saw(game: AnyGame, states: NDArray[Any], seat: int) -> Saw:
    return Saw(seat, seat_view.view_of(game, states, seat).tobytes())


def _after(pasts: Pasts, entries: list[Entry]) -> Pasts:
    pasts = dict(pasts)
    for entry in entries:
        for viewer in pasts if isinstance(entry, Event) else (entry.seat,):
            pasts[viewer] = Past(pasts[viewer], entry)
    return pasts


class Recall(NamedTuple):
    """A history after some of its `moves`, when its game stood at `states`."""

    history: History
    moves: int
    states: NDArray[Any]

    def _past(self, seat: int | None) -> Past:
        return self.history.pasts(self.moves)[seat]

    def lines(self, seat: int | None) -> list[str]:
        """All that the seat has seen, in words. Later calls only add to it."""
        state, game, now = self.states[0], self.history.game, None
        if seat is not None and (state["status"] != Status.LIVE or state["seat"] == seat):
            now = _saw(game, self.states, seat)
        lines, result = self._past(seat).in_words(game, now), seat_view.result_of(game, state)
        return lines if result is None else [*lines, result]

    def key(self, seat: int) -> str:
        """Equal for two games if the seat has seen and done the same in both."""
        state, game = self.states[0], self.history.game
        legal = members(state["legal"]) if state["seat"] == seat else None
        result = seat_view.result_of(game, state)
        present = repr((seat, legal if result is None else result)).encode()
        now = _saw(game, self.states, seat).observation
        return hashlib.sha256(self._past(seat).digest() + now + present).hexdigest()

    def news(self, seat: int | None) -> list[str]:
        """Every event since the seat's last decision."""
        events = []
        for entry in self._past(seat).backwards():
            if isinstance(entry, Chose):
                break
            if isinstance(entry, Event):
                events.append(self.history.game.narrate(entry))
        return events[::-1]

    def determinized(self, seat: int, states: NDArray[Any]) -> History:
        """The history of a copy in which what `seat` cannot see is as in `states`."""
        history = History(self.history.game, states, None)
        history._start.origin, history._start.seat = (self.history, self.moves), seat
        return history


class ViewSource(NamedTuple):
    """What `Views` are made from, a row a game. The arrays are copies."""

    states: NDArray[Any]
    episode_keys: NDArray[np.uint64]
    recall: Callable[[int], Recall] | None
