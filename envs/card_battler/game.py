"""Card Battler as a `Game`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from touchline.envs.card_battler.actions import ACTIONS, action_name
from touchline.envs.card_battler.cards import DECK_SIZE
from touchline.envs.card_battler.config import Config
from touchline.envs.card_battler.determinize import determinize
from touchline.envs.card_battler.drills import DRILLS
from touchline.envs.card_battler.entities import ACTION_NEEDS, declare
from touchline.envs.card_battler.observation import LAYOUT, observe, secrets
from touchline.envs.card_battler.positions import schema
from touchline.envs.card_battler.positions.load import load
from touchline.envs.card_battler.positions.opening import OPENING, deal_open, leave_open
from touchline.envs.card_battler.positions.schema import Position
from touchline.envs.card_battler.render import compact, text
from touchline.envs.card_battler.rules.apply import apply
from touchline.envs.card_battler.rules.legal import legal_actions
from touchline.envs.card_battler.rules.prefetch import prefetch_game
from touchline.envs.card_battler.rules.setup import reset
from touchline.envs.card_battler.state import RECORD, Ending, Tiebreak
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.compiled.rules import Rules
from touchline.envs.core.entities import Entity
from touchline.envs.core.game import Game, SeatView

if TYPE_CHECKING:
    from PIL.Image import Image


class CardBattler(Game[Config, Position]):
    name, title = "card_battler", "Card Battler"
    summary = "An attack-and-defence card duel, limited by your formation."
    table_sizes = (2, 4)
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
    num_secrets = 1 + DECK_SIZE
    layout, actions, endings = LAYOUT, ACTIONS, Ending
    drills = DRILLS
    action_needs = ACTION_NEEDS
    config_model, position_model = Config, Position
    rules_template = Path(__file__).with_name("rules.md.jinja")
    agents = "touchline.agents.games.card_battler.settings:AGENTS"
    presenter = "touchline.play.presenters.card_battler.presenter:CardBattlerPresenter"

    def configure(self, record: Record) -> None:
        record.tiebreak = Tiebreak[self.config.tiebreak.upper()]

    def action_name(self, group: str, index: int) -> str:
        return action_name(group, index, self.seats)

    def declare_entities(self, at: View) -> dict[str, list[Entity]]:
        return declare(self.seats, at)

    def dump_position(self, record: Record) -> dict[str, Any]:
        return schema.dump(record)

    def load_position(self, record: Record, position: Position, rng: np.random.Generator) -> None:
        load(record, position, rng)

    def leave_open(self, record: Record, position: Position, opening: Record) -> None:
        leave_open(record, position, opening)

    def narrate(self, event: Event) -> str:
        return text.narrate(event, self.seats)

    def describe(self, seat_view: SeatView) -> str:
        return text.describe(seat_view)

    compact_key = compact.KEY
    abbreviations = compact.ABBREVIATIONS

    def describe_compactly(self, seat_view: SeatView) -> str:
        return compact.describe(seat_view)

    def draw(self, seat_view: SeatView) -> "Image":
        from touchline.envs.card_battler.render.drawing import draw  # PIL is slow to import

        return draw(seat_view)
