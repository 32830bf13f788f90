"""The seats of a room, the people who hold them, and their names."""

import secrets
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.play.requests import NewRoom, Point, Visitor
from touchline.play.rooms.lobby import GUEST, YOU


def new_token() -> str:
    return secrets.token_urlsafe(24)


def same_token(given: str, token: str | None) -> bool:
    return token is not None and given.isascii() and secrets.compare_digest(given, token)


@dataclass(eq=False)
class Person:
    """Someone who has opened the room or had a seat in it."""

    browser: str | None
    token: str = field(default_factory=new_token)
    lost_seat: int | None = None
    """The last seat of theirs that was opened to others."""
    hand_seen: int | None = None
    """The seat that they have lost during this game. They may take no other until the next."""

    def is_behind(self, visitor: Visitor) -> bool:
        same_browser = same_token(visitor.browser or "", self.browser)
        return same_browser or same_token(visitor.token or "", self.token)


@dataclass
class Seat:
    name: str | None
    """`None` until a guest takes it."""
    agent: str | None = None
    person: Person | None = None
    last_seen: float = field(default_factory=time.monotonic)
    has_arrived: bool = False
    attempts: Counter[bool] = field(default_factory=Counter)
    """At a drill that is this seat's task, by whether they passed."""
    last_spots: list[Point] | None = None
    """The person's last set-up, from which their next one starts."""


def require_free(name: str, taken: Iterable[str | None]) -> None:
    """Names that differ only in case, or in the form of a letter, are one name."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold()

    if plain(name) in [plain(other) for other in taken if other]:
        raise OptionError(f"the name {quoted(name)} is taken at this table; choose another")


def seats_for(request: NewRoom, agents: Sequence[str], host: Person) -> list[Seat]:
    players = request.players
    if len(players) != request.seats or players.count(YOU) > 1:
        raise OptionError(f"name {request.seats} players, and yourself at most once")
    seats, copies = [], Counter[str]()
    for player in players:
        copies[player] += 1
        if player == YOU:
            seats.append(Seat(request.name, person=host))
        elif player == GUEST:
            seats.append(Seat(None))
        elif player in agents:
            number = f" {copies[player]}" * (players.count(player) > 1)
            seats.append(Seat(player + number, agent=player))
        else:
            hint = suggestion(player, agents)
            raise OptionError(f"no agent {quoted(player)} is on offer; {hint}")
    if YOU in players:
        require_free(request.name, [seat.name for seat in seats if seat.agent])
    return seats
