"""A room's seats, the browsers that watch it, and what each of them has been told."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from touchline.agents.registry import versioned
from touchline.arena.replay import MAX_TEXT, Replay
from touchline.envs.core.errors import OptionError, TouchlineError
from touchline.play.game_loop.seated_player import Update, Viewer
from touchline.play.presenters.base import Json, Presenter
from touchline.play.requests import Join, NewRoom, Visitor
from touchline.play.rooms.seats import Person, Seat, new_token, require_free, seats_for

MAX_SPECTATORS = 16
MAX_CONNECTIONS_A_SEAT = 4
MAX_UNSENT = 4096
NEWS_REMEMBERED = 300
PING_SECONDS = 3.0
SEAT_KEPT_SECONDS = 20
"""Or a reload would be enough to lose a seat, and to show its hand to another."""
PING: Json = {}
Status = Literal["preparing", "compiling", "waiting", "playing", "over", "failed"]


class Refusal(TouchlineError):  # noqa: N818
    """A request that is well formed but not granted, with its HTTP status."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class NoSeat(Refusal):
    """A token's seat was opened to others, or its holder has come in by a newer token."""


@dataclass(eq=False)
class Connection:
    viewer: Viewer
    is_host: bool
    outbox: asyncio.Queue[Json | None] = field(default_factory=asyncio.Queue)
    """`None` closes the socket, and `PING` asks the browser to set `ponged`."""
    ponged: asyncio.Event = field(default_factory=asyncio.Event)

    def send(self, kind: str, body: Json) -> None:
        """A browser that falls far behind is cut off, and catches up when it connects again."""
        waiting = self.outbox.qsize()
        if waiting <= MAX_UNSENT:
            self.outbox.put_nowait({"type": kind, **body} if waiting < MAX_UNSENT else None)


class Room:
    def __init__(self, presenter: Presenter, request: NewRoom, agents: Sequence[str]) -> None:
        self.presenter, self.agents, self.host = presenter, agents, Person(request.browser)
        self.seats = seats_for(request, agents, self.host)
        self._holders: list[list[str]] = [[] for _ in self.seats]
        """Who has played each seat of this game, in order."""
        self._known = [self.host]
        self.people = [number for number, seat in enumerate(self.seats) if seat.agent is None]
        if self.people and presenter.game.vector and type(presenter).ask is Presenter.ask:
            raise OptionError("a person needs named moves, and these options give continuous ones")
        self.pace, self.paused, self.last_used = request.pace, False, time.monotonic()
        self.status: Status = "preparing"
        self.connections: list[Connection] = []
        self.changed = asyncio.Event()
        self._tables: dict[Viewer, Json] = {}
        self._news: deque[Json] = deque(maxlen=NEWS_REMEMBERED)
        self._news_told = 0
        self.last_replay: Callable[[], Replay] | None = None
        """Makes the replay of the last game that ended, also while the next is played."""

    @property
    def is_full(self) -> bool:
        return all(seat.name is not None for seat in self.seats)

    def _recognised(self, visitor: Visitor) -> Person | None:
        return next((person for person in self._known if person.is_behind(visitor)), None)

    def _seat_of(self, person: Person | None) -> int | None:
        return next((n for n in self.people if person and self.seats[n].person is person), None)

    def _seat_open_to(self, person: Person | None) -> int | None:
        allowed = sorted(self.people, key=lambda n: person is None or n != person.lost_seat)
        if person is not None and person.hand_seen is not None:
            allowed = [person.hand_seen]
        return next((number for number in allowed if self.seats[number].name is None), None)

    def entrance(self, visitor: Visitor) -> Json:
        """What a visitor may do here. It has the token of a seat whose `join` went unanswered."""
        person = self._recognised(visitor)
        seat = self._seat_of(person)
        return {
            "seat": seat,
            "token": person.token if person and (seat is not None or person is self.host) else None,
            "open_seat": self._seat_open_to(person) if seat is None else None,
            "lost_seat": person.lost_seat if person and seat is None else None,
        }

    def join(self, guest: Join) -> str:
        """Returns the token of the guest's seat. One who has a seat already keeps that one."""
        person = self._recognised(guest) or Person(guest.browser)
        if self._seat_of(person) is not None:
            return person.token
        if self.is_full:
            raise Refusal(409, "every seat at this table is taken")
        if (number := self._seat_open_to(person)) is None:
            raise Refusal(409, "you have seen another seat's hand, so wait for the next game")
        others = [name for n, names in enumerate(self._holders) if n != number for name in names]
        require_free(guest.name, [*others, *(seat.name for seat in self.seats)])
        if person not in self._known:
            self._known.append(person)
        elif person is not self.host:
            person.token = new_token()
        self.seats[number] = Seat(guest.name, person=person)
        self.announce()
        return person.token

    def is_away(self, seat: int) -> bool:
        taken = self.seats[seat].person is not None
        return seat in self.people and not (taken and self._connections_of(seat))

    def _connections_of(self, viewer: Viewer) -> list[Connection]:
        return [connection for connection in self.connections if connection.viewer == viewer]

    def vacate(self, number: int, asker: Connection) -> None:
        """Open the seat of someone who has left to anyone with the room's code."""
        if not asker.is_host and asker.viewer is None:
            raise Refusal(403, "only the host and the players can do that")
        if number not in self.people or not self.is_away(number):
            raise Refusal(409, "nobody has left that seat")
        wait = self.seats[number].last_seen + SEAT_KEPT_SECONDS - time.monotonic()
        if wait > 0:
            raise Refusal(409, f"the seat is kept for another {math.ceil(wait)} s")
        if person := self.seats[number].person:
            person.lost_seat = number
            if self.status == "playing":
                person.hand_seen = number
        self.seats[number] = Seat(None)
        self.announce()

    async def responds(self, seat: int) -> bool:
        """Whether any of a seat's browsers answers a ping. If none does, they are cut off."""
        asked = self._connections_of(seat)
        for connection in asked:
            connection.ponged.clear()
            connection.outbox.put_nowait(PING)
        deadline = time.monotonic() + PING_SECONDS
        while not any(connection.ponged.is_set() for connection in asked):
            if time.monotonic() > deadline:
                for connection in asked:
                    connection.outbox.put_nowait(None)
                return False
            await asyncio.sleep(0.01)
        return True

    def connect(self, token: str | None) -> Connection:
        """Without a token, as a spectator."""
        person = self._recognised(Visitor(token=token))
        seat, is_host = self._seat_of(person), person is self.host
        if token is not None and seat is None and not is_host:
            raise NoSeat(403, "this token has no seat at the table")
        connection = Connection(seat, is_host)
        alike = [other for other in self._connections_of(seat) if other.is_host == is_host]
        if len(alike) >= (MAX_SPECTATORS if token is None else MAX_CONNECTIONS_A_SEAT):
            raise Refusal(429, "this room is open in too many windows")
        returns = seat is not None and self.is_away(seat)
        self.connections.append(connection)
        if seat is not None:
            self.seats[seat].has_arrived = True
        for told in self.connections if returns else [connection]:
            told.send("room", self._description(told))
        earlier = self._news_told - len(self._news)
        connection.send("history", {"news": list(self._news), "earlier": earlier})
        if seat in self._tables:
            connection.send("table", self._tables[seat])
        self.changed.set()
        return connection

    def disconnect(self, connection: Connection) -> None:
        self.connections.remove(connection)
        self.last_used = time.monotonic()
        if connection.viewer is not None and self.is_away(connection.viewer):
            self.seats[connection.viewer].last_seen = self.last_used
            self.announce()

    def send(self, viewer: Viewer, kind: str, body: Json) -> None:
        for connection in self._connections_of(viewer):
            connection.send(kind, body)

    def tell(self, update: Update) -> None:
        if update.kind == "table":
            self._tables |= update.messages
        elif update.kind == "news":
            names = [holders[-1] for holders in self._holders]  # a seat may yet change hands
            update = Update("news", {v: {**m, "names": names} for v, m in update.messages.items()})
            self._news.append(update.messages[None])
            self._news_told += 1
        for viewer, body in update.messages.items():
            self.send(viewer, update.kind, body)

    def clear_table(self) -> None:
        self._tables.clear()
        self._news.clear()
        self._news_told = 0
        self._holders = [[] for _ in self.seats]
        for person in self._known:
            person.hand_seen = None
        for connection in self.connections:
            connection.send("history", {"news": [], "earlier": 0})

    def announce(self, status: Status | None = None) -> None:
        self.status = status or self.status
        for seat, holders in zip(self.seats, self._holders, strict=True):
            if self.status == "playing" and seat.name and holders[-1:] != [seat.name]:
                holders.append(seat.name)
        self.changed.set()
        for connection in self.connections:
            connection.send("room", self._description(connection))

    def count_attempt(self, passed: bool) -> None:
        if (drill := self.presenter.drill()) is not None:
            self.seats[drill["seat"]].attempts[passed] += 1

    def stored_names(self) -> list[str]:
        """For a replay, which has everyone who played a seat, and a baseline's version."""
        return [
            holders[0].replace(seat.agent, versioned(seat.agent, self.presenter.game), 1)
            if seat.agent
            else " / ".join(dict.fromkeys(holders))[:MAX_TEXT]
            for seat, holders in zip(self.seats, self._holders, strict=True)
        ]

    def _description(self, connection: Connection) -> Json:
        seats = [
            {"name": seat.name, "agent": seat.agent, "colour": self.presenter.colour(number)}
            | {"away": self.is_away(number), "has_arrived": seat.has_arrived}
            | {"passed": seat.attempts[True], "attempts": seat.attempts.total()}
            | {"played_by": next(reversed(self._holders[number]), None)}
            for number, seat in enumerate(self.seats)
        ]
        return {
            "title": self.presenter.title,
            "game": self.presenter.game.name,
            "rules": self.presenter.rules(),
            "drill": self.presenter.drill(),
            "seats": seats,
            "sides": self.presenter.game.config.sides,
            "agents": self.agents,
            "you": connection.viewer,
            "host": connection.is_host,
            "status": self.status,
            "pace": self.pace,
            "paused": self.paused,
            "has_routine": self.presenter.has_routine,
            "has_replay": self.last_replay is not None,
        }
