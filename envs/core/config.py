"""The options that every game has."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from touchline.envs.core.support.validation import Model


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

    @property
    def seats(self) -> int:
        """How many seats these options make."""
        return 2

    @property
    def sides(self) -> int:
        """Seat `i` plays for side `i % sides`."""
        return self.seats

    @model_validator(mode="after")
    def _first_player_is_seated(self) -> Self:
        if self.first_player != "random" and self.first_player >= self.seats:
            raise ValueError(f"first_player {self.first_player} has no seat among {self.seats}")
        return self
