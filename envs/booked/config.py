"""The options, the deck list among them."""

import unicodedata
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from touchline.envs.booked.cards import (
    HAND_LIMIT,
    MAX_INSTANTS,
    MAX_NATIONS,
    MAX_PLAYERS,
    MAX_RATING,
    MAX_SPECIALS,
    SQUAD,
    Move,
)
from touchline.envs.core.compiled.record import MAX_SEATS
from touchline.envs.core.config import GameConfig, MaxSteps
from touchline.envs.core.errors import quoted
from touchline.envs.core.support.validation import Model, composed, folded

MAX_NAME_LENGTH = 24
Ratings = tuple[Annotated[int, Field(ge=0, le=MAX_RATING)], ...]


def _refuse_over(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise ValueError(f"{count} {things} are over the limit of {limit}")


class Nation(Model):
    name: str = Field(description=f"The nation's name, of at most {MAX_NAME_LENGTH} characters.")
    goalkeepers: Ratings = Field(description="One rating for each goalkeeper.")
    defenders: Ratings = Field(description="One rating for each defender.")
    midfielders: Ratings = Field(description="One rating for each midfielder.")
    forwards: Ratings = Field(description="One rating for each forward.")

    @field_validator("name")
    @classmethod
    def _fits_on_a_card(cls, name: str) -> str:
        name = " ".join(composed(name).split())
        # Not `isprintable`, which refuses the joiners in flags and in some scripts.
        controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
        if controls or not folded(name) or len(name) > MAX_NAME_LENGTH:
            raise ValueError(
                f"must be 1 to {MAX_NAME_LENGTH} printable characters, not {quoted(name)}"
            )
        return name

    @property
    def ratings(self) -> tuple[Ratings, ...]:
        """By `Role`."""
        return self.goalkeepers, self.defenders, self.midfielders, self.forwards

    @property
    def can_field_seven(self) -> bool:
        return all(len(have) >= need for have, need in zip(self.ratings, SQUAD, strict=True))


def _assumed_nations() -> tuple[Nation, ...]:
    outfield = (9, 8, 7, 6)
    return tuple(
        Nation(
            name=name,
            goalkeepers=(8, 6),
            defenders=outfield,
            midfielders=outfield,
            forwards=outfield,
        )
        for name in ("Germany", "England", "Brazil", "Argentina", "France", "Spain")
    )


class Deck(Model):
    yellow: int = Field(10, ge=0, description="Yellow cards.")
    red: int = Field(4, ge=0, description="Red cards.")
    player_transfer: int = Field(4, ge=0, description="Player Transfer cards.")
    play_on: int = Field(4, ge=0, description="Play On cards.")
    overturned: int = Field(4, ge=0, description="Overturned cards.")
    nations: tuple[Nation, ...] = Field(
        default_factory=_assumed_nations, description="The nations and their players' ratings."
    )

    @property
    def specials(self) -> tuple[int, ...]:
        """How many special cards there are of each kind."""
        return self.yellow, self.red, self.player_transfer, self.play_on, self.overturned

    @property
    def player_count(self) -> int:
        return sum(len(ratings) for nation in self.nations for ratings in nation.ratings)

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        _refuse_over(MAX_NATIONS, len(self.nations), "nations")
        _refuse_over(MAX_PLAYERS, self.player_count, "players")
        _refuse_over(MAX_SPECIALS, sum(self.specials), "special cards")
        _refuse_over(MAX_INSTANTS, sum(self.specials[Move.PLAYER_TRANSFER :]), "instants")
        names = [folded(nation.name) for nation in self.nations]
        for nation in self.nations:
            if names.count(folded(nation.name)) > 1:
                raise ValueError(f"the nation {quoted(nation.name)} is given twice")
        if not any(nation.can_field_seven for nation in self.nations):
            raise ValueError(
                "no nation has a legal seven: 1 goalkeeper, 2 defenders, 2 midfielders, 2 forwards"
            )
        return self


class BookedConfig(GameConfig):
    players: int = Field(2, ge=2, le=MAX_SEATS, description="Managers at the table.")
    deck: Deck = Field(default_factory=Deck, description="The cards in the box.")
    no_feuds: bool = Field(
        False,
        description="Our house rule, which makes every game end: after two turns without a draw "
        "from the deck, the next turn starts with one.",
    )
    max_steps: MaxSteps = 5_000

    @property
    def seats(self) -> int:
        return self.players

    @model_validator(mode="after")
    def _deck_serves_the_table(self) -> Self:
        dealt = HAND_LIMIT * self.players
        cards = self.deck.player_count + sum(self.deck.specials)
        too_few = f"the deck has too few cards for {self.players} managers"
        if cards < dealt + 2:
            raise ValueError(
                f"{too_few}: the hands, a discard and a card to draw take {dealt + 2}, "
                f"and it has {cards}"
            )
        if self.deck.player_count <= dealt:
            raise ValueError(
                f"{too_few}: it takes {dealt + 1} players to be sure of one to start the discards, "
                f"and it has {self.deck.player_count}"
            )
        return self
