"""Champion's options."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from touchline.envs.champion.actions import PILES
from touchline.envs.champion.cards import TEAM_SIZE, team_cards
from touchline.envs.champion.deck import Backs, CardList, Deck
from touchline.envs.champion.state import HAND_SIZE, MAX_ROUNDS_TO_WIN
from touchline.envs.core.compiled.record import MAX_SEATS
from touchline.envs.core.config import GameConfig, MaxSteps, seat_name
from touchline.envs.core.errors import quoted, suggestion
from touchline.envs.core.support.validation import composed, folded


class Config(GameConfig):
    max_steps: MaxSteps = 20_000
    players: int = Field(2, ge=2, le=MAX_SEATS, description="Seats at the table.")
    rounds_to_win: int = Field(
        4, ge=1, le=MAX_ROUNDS_TO_WIN, description="Round wins that take the match (H16)."
    )
    backs: Backs = Field("team", description="What the back of a player card shows (H1).")
    teams: Annotated[tuple[int | str, ...] | None, BeforeValidator(composed)] = Field(
        None, description="Each seat's team, by name or index; else the deck's first teams (H2)."
    )
    deck: Deck = Field(default_factory=Deck, description="The cards in the box.")

    @property
    def seats(self) -> int:
        return self.players

    def owned_teams(self, deck: CardList) -> list[int]:
        """The index of each seat's team (H2)."""
        if len(deck.teams) < self.players:
            raise ValueError(
                f"{self.players} players need a team each, and the deck has {len(deck.teams)}"
            )
        if self.teams is None:
            return list(range(self.players))
        if len(self.teams) != self.players:
            raise ValueError(f"teams lists {len(self.teams)} for {self.players} players")
        return [_team_index(deck, team) for team in self.teams]

    @model_validator(mode="after")
    def _deck_suits_the_table(self) -> Self:
        deck = CardList(self.deck)
        owned = self.owned_teams(deck)
        for seat, team in enumerate(owned):
            if team in owned[:seat]:
                raise ValueError(f"two seats own the team {deck.teams[team]}")
            size = sum(card in deck.cards for card in team_cards(team))
            if size < TEAM_SIZE:
                raise ValueError(
                    f"{seat_name(seat)} could never collect the team {deck.teams[team]}: "
                    f"the deck has {size} of its {TEAM_SIZE} players"
                )
        needed = self.players * (HAND_SIZE + TEAM_SIZE - 1) + PILES
        if deck.size < needed:
            raise ValueError(
                f"{deck.size} cards are too few for {self.players} players, who need {needed}: "
                f"{HAND_SIZE} in each hand, {TEAM_SIZE - 1} placed by each seat and 1 in each pile"
            )
        return self


def _team_index(deck: CardList, team: int | str) -> int:
    names = [folded(name) for name in deck.teams]
    if isinstance(team, str) and folded(team) in names:
        return names.index(folded(team))
    if isinstance(team, int) and 0 <= team < len(names):
        return team
    raise ValueError(f"the deck has no team {quoted(team)}; {suggestion(str(team), deck.teams)}")
