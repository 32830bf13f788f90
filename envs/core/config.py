"""The options that every game has."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.files import KILOBYTE, FileKind
from touchline.envs.core.support.parsing import parse_json
from touchline.envs.core.support.validation import Model, folded

MAX_STARTS = 1000
START_FILE = FileKind[None]("file of positions", 4096 * KILOBYTE)
_START_TEXT = FileKind[None]("start", 500 * KILOBYTE)
"""As JSON without indents. Every file that stores options has room for this much."""


def seat_name(seat: int) -> str:
    """The name of the agent in a seat, such as `player_0`."""
    return f"player_{seat}"


def _seat_number(value: Any) -> Any:
    return value.casefold().removeprefix("player_") if isinstance(value, str) else value


Seat = Annotated[int, BeforeValidator(_seat_number), Field(ge=0)]
"""A seat, written as `1` or `"player_1"`."""
FirstPlayer = Annotated[
    Seat | Literal["random"], Field(description='The seat that starts, or `"random"`.')
]
MaxSteps = Annotated[
    int, Field(ge=1, le=2**31 - 1, description="Decisions after which a game is truncated.")
]


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a position cannot hold {quoted(value)}")


def _checked_start(start: Any) -> Any:
    """A drill's name, or else a copy as JSON holds it. The game itself checks the positions."""
    if start is None or (isinstance(start, str) and not start.lstrip().startswith(("[", "{"))):
        return start and folded(start)
    try:
        text = start if isinstance(start, str) else json.dumps(start, default=_plain)
        _START_TEXT.check_size(len(text), "the JSON")
        start = parse_json(text, "the text")
    except (TypeError, OptionError) as cause:
        raise ValueError(str(cause)) from None
    if not isinstance(start, dict | list):
        raise ValueError(f"give a drill's name, a position or a list of them, not {quoted(start)}")
    if isinstance(start, list):
        if not 1 <= len(start) <= MAX_STARTS:
            raise ValueError(f"give 1 to {MAX_STARTS:,} positions, not {len(start):,}")
        for index, position in enumerate(start):
            if not isinstance(position, dict):
                raise ValueError(f"item {index} must be a position, not {quoted(position)}")
    return start


class GameConfig(Model):
    """A game extends this with its own options, each with a description for its docs page."""

    first_player: FirstPlayer = 0
    max_steps: MaxSteps = 10_000
    reward: Literal["outcome", "score"] = Field(
        "outcome", description="Pay the result at the end, or the score as it happens."
    )
    on_illegal: Literal["raise", "forfeit", "random"] = Field(
        "raise", description="What an action outside the mask leads to."
    )
    start: Annotated[Any, BeforeValidator(_checked_start)] = Field(
        None, description="Where every game begins: a drill, a position, or a list of positions."
    )

    @property
    def seats(self) -> int:
        """How many seats these options make."""
        return 2

    @property
    def sides(self) -> int:
        """Seat `i` plays for side `i % sides`."""
        return self.seats

    @property
    def first_seats(self) -> list[int]:
        """The seats that `first_player` may pick."""
        return [*range(self.seats)] if self.first_player == "random" else [self.first_player]

    @model_validator(mode="after")
    def _first_player_is_seated(self) -> Self:
        if self.first_player != "random" and self.first_player >= self.seats:
            raise ValueError(f"first_player {self.first_player} has no seat among {self.seats}")
        return self
