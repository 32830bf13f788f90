"""All that a browser may send. None of it can name a file, a module or a program."""

import json
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, StrictFloat, StrictInt, StrictStr

from touchline.envs.core.compiled.record import MAX_SEATS
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.validation import Model, composed

MAX_MESSAGE_BYTES = 4096
MAX_NAME_LENGTH = 24


def _printable(name: str) -> str:
    tidy = " ".join(composed(name).split())
    if not (0 < len(tidy) <= MAX_NAME_LENGTH and tidy.isprintable()):
        raise ValueError(f"a name is 1 to {MAX_NAME_LENGTH} printable characters")
    return tidy


Name = Annotated[StrictStr, AfterValidator(_printable)]
BrowserKey = Annotated[StrictStr, Field(min_length=16, max_length=64)]
"""A secret that a browser makes up once. It is the same in each tab, and before any token."""
Pace = Literal["slow", "normal", "fast", "instant"]
_Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Point = tuple[_Coordinate, _Coordinate]


class Request(Model):
    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        try:
            table = json.loads(text)
        except (ValueError, RecursionError):
            raise OptionError("the request is not valid JSON") from None
        return cls.checked(table, OptionError, "the request")


class GameChoice(Request):
    game: StrictStr
    seats: StrictInt
    options: dict[str, StrictBool | StrictInt | StrictFloat | StrictStr] = Field(
        default_factory=dict
    )
    drill: StrictStr | None = None
    """One of the game's drills, `""` for a whole game, or `None` for the server's own start."""


class NewRoom(GameChoice):
    name: Name
    players: list[StrictStr] = Field(max_length=MAX_SEATS)
    """For each seat: `you`, `guest` or an agent's name."""
    pace: Pace = "normal"
    browser: BrowserKey | None = None


class Visitor(Request):
    """Whatever shows that someone has been in the room before."""

    browser: BrowserKey | None = None
    token: StrictStr | None = None


class Join(Visitor):
    name: Name


class Review(Request):
    seat: StrictInt


class ReplayStep(Request):
    """A moment of a replay, as a seat saw it or with every hand open."""

    step: StrictInt
    seat: StrictInt | None = None


class Hello(Request):
    """The first message on a socket. It carries the token, which a URL would leave in logs."""

    token: StrictStr | None = None


class Move(Model):
    """A listed action, or the parts of a gesture, which the game's presenter reads."""

    action: StrictInt | None = None
    piece: StrictInt | None = None
    direction: Point | None = None
    power: float = Field(0, ge=0, le=1)
    spin: float = Field(0, ge=-1, le=1)
    spots: list[Point] | None = Field(None, max_length=32)


class Command(Request):
    """Any later message on a socket."""

    type: Literal[
        "move", "check", "take_back", "hint", "pace", "pause", "resume", "again", "vacate", "close"
    ]
    ask: StrictInt = 0
    """The question that it answers, so that a double click cannot answer the next one."""
    move: Move = Field(default_factory=Move)
    agent: StrictStr = ""
    seat: StrictInt = 0
    pace: Pace = "normal"
