"""Champion under the game contract."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from touchline.envs.champion.actions import ACTIONS, PILES
from touchline.envs.champion.config import Config
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.determinize import determinize
from touchline.envs.champion.drills import DRILLS
from touchline.envs.champion.entities import ACTION_NEEDS, declare
from touchline.envs.champion.observation import LAYOUT, observe, secrets
from touchline.envs.champion.positions import load, schema
from touchline.envs.champion.positions.opening import OPENING, deal_open, leave_open
from touchline.envs.champion.positions.schema import Position
from touchline.envs.champion.render import compact
from touchline.envs.champion.render.text import Words
from touchline.envs.champion.rules.apply import apply
from touchline.envs.champion.rules.default_deck import DEFAULT_DECK
from touchline.envs.champion.rules.legal import legal_actions
from touchline.envs.champion.rules.prefetch import prefetch_game
from touchline.envs.champion.rules.setup import reset
from touchline.envs.champion.state import MAX_PILE, RECORD, Ending
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.compiled.rules import Rules
from touchline.envs.core.entities import Entity
from touchline.envs.core.game import Game, SeatView

if TYPE_CHECKING:
    from PIL.Image import Image


class Champion(Game[Config, Position]):
    name = "champion"
    title = "Champion"
    summary = "Shed your hand or collect your team, with the backs of all cards in sight."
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
    num_secrets = PILES * MAX_PILE
    layout = LAYOUT
    actions = ACTIONS
    endings = Ending
    drills = DRILLS
    action_needs = ACTION_NEEDS
    config_model = Config
    position_model = Position
    rules_template = Path(__file__).with_name("rules.md.jinja")
    agents = "touchline.agents.games.champion.settings:AGENTS"
    presenter = "touchline.play.presenters.champion.presenter:ChampionPresenter"

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.deck = CardList(config.deck)
        self.words = Words(self.deck, config.backs, self.seats)

    def configure(self, record: Record) -> None:
        record.rounds_to_win = self.config.rounds_to_win
        record.managers["team"][: self.seats] = self.config.owned_teams(self.deck)
        self.deck.write(record.deck, self.config.backs)
        record.default_deck = record.deck == DEFAULT_DECK[0]

    def action_name(self, group: str, index: int) -> str:
        return self.words.action_name(group, index)

    def declare_entities(self, at: View) -> dict[str, list[Entity]]:
        return declare(self.deck, self.config.backs, self.seats, at)

    def dump_position(self, record: Record) -> dict[str, Any]:
        return schema.dump(record, self.deck)

    def load_position(self, record: Record, position: Position, rng: np.random.Generator) -> None:
        load.load(record, position, self.deck, rng)

    def leave_open(self, record: Record, position: Position, opening: Record) -> None:
        leave_open(record, position, self.deck, opening)

    def narrate(self, event: Event) -> str:
        return self.words.narrate(event)

    def describe(self, seat_view: SeatView) -> str:
        return self.words.describe(seat_view)

    compact_key = compact.KEY

    def describe_compactly(self, seat_view: SeatView) -> str:
        return compact.describe(seat_view, self.words)

    def draw(self, seat_view: SeatView) -> "Image":
        from touchline.envs.champion.render.drawing import draw  # PIL is slow to import

        return draw(seat_view, self.words)
