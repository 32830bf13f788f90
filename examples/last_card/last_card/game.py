"""The options, and the class that joins the parts."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image
from pydantic import Field

from last_card import positions, render
from last_card.observation import ACTION_NEEDS, LAYOUT, card_entity, observe
from last_card.rules import apply, determinize, legal_actions, reset
from last_card.state import ACTIONS, CARD_NAMES, CARDS, RECORD, Ending, News
from touchline.authoring import (
    Entity,
    Event,
    Game,
    GameConfig,
    Rules,
    SeatView,
    State,
    View,
    seat_name,
)


class Config(GameConfig):
    players: int = Field(2, ge=2, le=4, description="Seats at the table.")

    @property
    def seats(self) -> int:
        return self.players


class LastCard(Game[Config, positions.Position]):
    name, version, title = "last_card", 0, "Last Card"
    summary = "Match the top card or draw, and be the first with an empty hand."
    table_sizes = (2, 3, 4)
    rules = Rules(name, RECORD, reset, legal_actions, apply, observe, determinize)
    layout, actions, endings = LAYOUT, ACTIONS, Ending
    action_needs = ACTION_NEEDS
    config_model, position_model = Config, positions.Position
    rules_template = Path(__file__).with_name("rules.md.jinja")
    agents = "last_card.agents:AGENTS"

    def configure(self, state: State) -> None:
        """The record's header already holds the only option, the number of seats."""

    def action_name(self, group: str, index: int) -> str:
        return f"play {CARD_NAMES[index]}" if group == "play" else "draw"

    def declare_entities(self, at: View) -> dict[str, list[Entity]]:
        return {"cards": [card_entity(at, card) for card in range(CARDS)]}

    def narrate(self, event: Event) -> str:
        move = f"plays {CARD_NAMES[event.a]}" if News(event.kind) == News.PLAYS else "draws"
        return f"{seat_name(event.seat)} {move}."

    def dump_position(self, state: State) -> dict[str, Any]:
        return positions.dump(state)

    def load_position(
        self, state: State, position: positions.Position, rng: np.random.Generator
    ) -> None:
        positions.load(state, position)

    def describe(self, seat_view: SeatView) -> str:
        return render.describe(seat_view)

    def draw(self, seat_view: SeatView) -> Image:
        return render.draw(seat_view)
