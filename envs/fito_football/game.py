"""Fito Football behind the game contract."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.compiled.rules import Rules
from touchline.envs.core.entities import Entity
from touchline.envs.core.game import Game, SeatView
from touchline.envs.fito_football.actions import ACTIONS, action_name
from touchline.envs.fito_football.config import Config
from touchline.envs.fito_football.determinize import determinize
from touchline.envs.fito_football.drills import DRILLS, FlickDrill
from touchline.envs.fito_football.entities import ACTION_NEEDS, declare
from touchline.envs.fito_football.observation import LAYOUT, observe
from touchline.envs.fito_football.positions.load import load
from touchline.envs.fito_football.positions.opening import OPENING, deal_open, leave_open
from touchline.envs.fito_football.positions.schema import Position, dump
from touchline.envs.fito_football.render import compact, text
from touchline.envs.fito_football.rules.apply import apply
from touchline.envs.fito_football.rules.continuous import COMPONENTS, ONE_DISK, apply_vector
from touchline.envs.fito_football.rules.legal import legal_actions
from touchline.envs.fito_football.rules.setup import configure, reset
from touchline.envs.fito_football.state import RECORD, Ending

if TYPE_CHECKING:
    from PIL.Image import Image


class FitoFootball(Game[Config, Position]):
    name = "fito_football"
    title = "Fito Football"
    summary = "Football with flicked disks for players, and a die for the ball."
    table_sizes = (2,)
    rules = Rules(
        name,
        RECORD,
        reset,
        legal_actions,
        apply,
        observe,
        determinize,
        apply_vector,
        deal_open=deal_open,
        opening=OPENING,
    )
    layout = LAYOUT
    actions = ACTIONS
    endings = Ending
    tallies = ("flicks", "throws", "event_caps")
    seconds_a_decision = 0.2  # a flick is three decisions, and has an animation of its own
    components = tuple(COMPONENTS)
    drills = DRILLS
    action_needs = ACTION_NEEDS
    config_model = Config
    position_model = Position
    rules_template = Path(__file__).with_name("rules.md.jinja")
    agents = "touchline.agents.games.fito_football.settings:AGENTS"
    presenter = "touchline.play.presenters.fito_football.presenter:FitoPresenter"

    @property
    def vector(self) -> Mapping[str, str]:
        if self.config.actions == "discrete":
            return {}
        return dict(ONE_DISK if self.drill and self.drill.has_one_disk else COMPONENTS)

    @property
    def drill(self) -> FlickDrill | None:
        return cast(FlickDrill | None, super().drill)

    def configure(self, record: Record) -> None:
        configure(record, self.config)
        record.vector_size = len(self.vector)
        if self.drill:
            self.drill.write(record)

    def action_name(self, group: str, index: int) -> str:
        return action_name(group, index)

    def declare_entities(self, at: View) -> dict[str, list[Entity]]:
        return declare(at)

    def dump_position(self, record: Record) -> dict[str, Any]:
        return dump(record)

    def load_position(self, record: Record, position: Position, rng: np.random.Generator) -> None:
        load(record, position, rng)

    def leave_open(self, record: Record, position: Position, opening: Record) -> None:
        spots, attacker = (self.drill.spots, self.drill.attacker) if self.drill else ((), 0)
        leave_open(record, position, opening, spots, attacker)

    def narrate(self, event: Event) -> str:
        return text.narrate(event)

    def describe(self, seat_view: SeatView) -> str:
        return text.describe(seat_view, self.config)

    compact_key = compact.KEY

    def describe_compactly(self, seat_view: SeatView) -> str:
        return compact.describe(seat_view, self.config)

    def draw(self, seat_view: SeatView) -> "Image":
        from touchline.envs.fito_football.render import drawing

        return drawing.draw(seat_view, self.config)

    def animate(self, before: Record, after: Record, seat_view: SeatView) -> Iterator["Image"]:
        from touchline.envs.fito_football.render import drawing

        return drawing.animate(before, after, seat_view, self.config)
