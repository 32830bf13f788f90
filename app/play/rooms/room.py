"""A room's seats, the browsers that watch it, and what each of them has been told."""

import asyncio
import secrets
import time
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from touchline.envs.core.errors import OptionError, TouchlineError, quoted, suggestion
from touchline.play.game_loop.seated_player import Update, Viewer
from touchline.play.presenters.base import Json, Presenter
from touchline.play.requests import NewRoom
from touchline.play.rooms.lobby import GUEST, YOU

MAX_SPECTATORS = 16
MAX_CONNECTIONS_A_SEAT = 4
MAX_UNSENT = 4096
NEWS_REMEMBERED = 300
Status = Literal["preparing", "compiling", "waiting", "playing", "over", "failed"]


class Refusal(TouchlineError):  # noqa: N818
    """A request that is well formed but not granted, with its HTTP status."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


def new_token() -> str:
    return secrets.token_urlsafe(24)


def same_token(given: str, token: str | None) -> bool:
    return token is not None and given.isascii() and secrets.compare_digest(given, token)


@dataclass
class Seat:
    name: str | None
    """`None` until a guest takes it."""
    agent: str | None = None
    token: str | None = None


@dataclass(eq=False)
class Connection:
    viewer: Viewer
    is_host: bool
    outbox: asyncio.Queue[Json | None] = field(default_factory=asyncio.Queue)
    """`None` closes the socket."""

    def send(self, kind: str, body: Json) -> None:
        """A browser that falls far behind is cut off, and catches up when it connects again."""
        waiting = self.outbox.qsize()
        if waiting <= MAX_UNSENT:
            self.outbox.put_nowait({"type": kind, **body} if waiting < MAX_UNSENT else None)


def _seats(request: NewRoom, agents: Sequence[str], host_token: str) -> list[Seat]:
    players = request.players
    if len(players) != request.seats or players.count(YOU) > 1:
        raise OptionError(f"name {request.seats} players, and yourself at most once")
    seats, copies = [], Counter[str]()
    for player in players:
        copies[player] += 1
        if player == YOU:
            seats.append(Seat(request.name, token=host_token))
        elif player == GUEST:
            seats.append(Seat(None))
        elif player in agents:
            number = f" {copies[player]}" * (players.count(player) > 1)
            seats.append(Seat(player + number, agent=player))
        else:
            hint = suggestion(player, agents)
            raise OptionError(f"no agent {quoted(player)} is on offer; {hint}")
    return seats


class Room:
    def __init__(self, presenter: Presenter, request: NewRoom, agents: Sequence[str]) -> None:
        self.presenter, self.agents, self.host_token = presenter, agents, new_token()
        self.seats = _seats(request, agents, self.host_token)
        self.people = [number for number, seat in enumerate(self.seats) if seat.agent is None]
        if self.people and presenter.game.vector and type(presenter).ask is Presenter.ask:
            raise OptionError("a person needs named moves, and these options give continuous ones")
        self.pace, self.paused, self.last_used = request.pace, False, time.monotonic()
        self.status: Status = "preparing"
        self.connections: list[Connection] = []
        self.changed = asyncio.Event()
        self._tables: dict[Viewer, Json] = {}
        self._news: deque[Json] = deque(maxlen=NEWS_REMEMBERED)

    @property
    def is_full(self) -> bool:
        return all(seat.name is not None for seat in self.seats)

    def join(self, name: str) -> str:
        """Seat a guest; returns the seat's token."""
        for seat in self.seats:
            if seat.name is None:
                seat.name, seat.token = name, new_token()
                self.announce()
                return seat.token
        raise Refusal(409, "every seat at this table is taken")

    def connect(self, token: str | None) -> Connection:
        """Without a token, as a spectator."""
        own = [n for n, seat in enumerate(self.seats) if same_token(token or "", seat.token)]
        is_host = same_token(token or "", self.host_token)
        if token is not None and not own and not is_host:
            raise Refusal(403, "this token has no seat at the table")
        connection = Connection(own[0] if own else None, is_host)
        alike = [
            c for c in self.connections if (c.viewer, c.is_host) == (connection.viewer, is_host)
        ]
        if len(alike) >= (MAX_SPECTATORS if token is None else MAX_CONNECTIONS_A_SEAT):
            raise Refusal(429, "this room is open in too many windows")
        self.connections.append(connection)
        connection.send("room", self._description(connection))
        connection.send("history", {"news": list(self._news)})
        if connection.viewer in self._tables:
            connection.send("table", self._tables[connection.viewer])
        self.changed.set()
        return connection

    def disconnect(self, connection: Connection) -> None:
        self.connections.remove(connection)
        self.last_used = time.monotonic()

    def send(self, viewer: Viewer, kind: str, body: Json) -> None:
        for connection in self.connections:
            if connection.viewer == viewer:
                connection.send(kind, body)

    def tell(self, update: Update) -> None:
        if update.kind == "table":
            self._tables |= update.messages
        elif update.kind == "news":
            self._news.append(update.messages[None])
        for viewer, body in update.messages.items():
            self.send(viewer, update.kind, body)

    def clear_table(self) -> None:
        self._tables.clear()
        self._news.clear()
        for connection in self.connections:
            connection.send("history", {"news": []})

    def announce(self, status: Status | None = None) -> None:
        self.status = status or self.status
        self.changed.set()
        for connection in self.connections:
            connection.send("room", self._description(connection))

    def _description(self, connection: Connection) -> Json:
        seats = [
            {"name": seat.name, "agent": seat.agent, "colour": self.presenter.colour(number)}
            for number, seat in enumerate(self.seats)
        ]
        return {
            "title": self.presenter.title,
            "game": self.presenter.game.name,
            "rules": self.presenter.rules(),
            "seats": seats,
            "agents": self.agents,
            "you": connection.viewer,
            "host": connection.is_host,
            "status": self.status,
            "pace": self.pace,
            "paused": self.paused,
        }
