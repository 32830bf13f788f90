"""Booked! on the game contract."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import MAX_CARDS, Cards
from touchline.envs.booked.config import BookedConfig
from touchline.envs.booked.determinize import determinize
from touchline.envs.booked.drills import DRILLS
from touchline.envs.booked.entities import ACTION_NEEDS, declare
from touchline.envs.booked.observation import LAYOUT, observe, secrets
from touchline.envs.booked.positions import load
from touchline.envs.booked.positions.opening import OPENING, deal_open, leave_open
from touchline.envs.booked.positions.schema import Position, dump
from touchline.envs.booked.render import compact, text
from touchline.envs.booked.render.text import DecodedView
from touchline.envs.booked.rules.apply import apply
from touchline.envs.booked.rules.default_box import DEFAULT_BOX
from touchline.envs.booked.rules.legal import legal_actions
from touchline.envs.booked.rules.prefetch import prefetch_game
from touchline.envs.booked.rules.setup import reset
from touchline.envs.booked.state import RECORD, Ending
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.compiled.rules import Rules
from touchline.envs.core.entities import Entity
from touchline.envs.core.game import Game, SeatView

if TYPE_CHECKING:
    from PIL.Image import Image


class Booked(Game[BookedConfig, Position]):
    name = "booked"
    title = "Booked!"
    summary = "Race to field seven players of one nation, through tackles, cards and instants."
    table_sizes = (2, 3, 4, 5, 6)
    rules = Rules(
        name,
        RECORD,
        reset,
        legal_actions,
        apply,
        observe,
        determinize,
        secrets=secrets,
        prefetch_game=prefetch_game,
        deal_open=deal_open,
        opening=OPENING,
    )
    num_secrets = MAX_CARDS
    layout = LAYOUT
    actions = ACTIONS
    endings = Ending
    drills = DRILLS
    action_needs = ACTION_NEEDS
    config_model = BookedConfig
    position_model = Position
    rules_template = Path(__file__).with_name("rules.md.jinja")
    agents = "touchline.agents.games.booked.settings:AGENTS"
    presenter = "touchline.play.presenters.booked.presenter:BookedPresenter"

    @cached_property
    def cards(self) -> Cards:
        return Cards(self.config.deck)

    def configure(self, record: Record) -> None:
        self.cards.write(record["box"])
        record["default_box"] = record["box"] == DEFAULT_BOX[0]
        record["no_feuds"] = self.config.no_feuds

    def action_name(self, group: str, index: int) -> str:
        return text.action_name(self.cards, group, index)

    def declare_entities(self, at: View) -> dict[str, list[Entity]]:
        return declare(self.cards, at)

    def dump_position(self, record: Record) -> dict[str, Any]:
        return dump(record, self.cards)

    def load_position(self, record: Record, position: Position, rng: np.random.Generator) -> None:
        load.load(record, position, self.cards, rng)

    def leave_open(self, record: Record, position: Position, opening: Record) -> None:
        leave_open(record, position, self.cards, opening)

    def narrate(self, event: Event) -> str:
        return text.narrate(self.cards, self.seats, event)

    def describe(self, seat_view: SeatView) -> str:
        return text.describe(DecodedView(self.cards, seat_view))

    compact_key = compact.KEY
    abbreviations = compact.ABBREVIATIONS

    def describe_compactly(self, seat_view: SeatView) -> str:
        return compact.describe(DecodedView(self.cards, seat_view))

    def draw(self, seat_view: SeatView) -> "Image":
        from touchline.envs.booked.render.drawing import draw  # Pillow is slow to import

        return draw(DecodedView(self.cards, seat_view), seat_view)
