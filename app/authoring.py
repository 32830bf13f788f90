"""All that a game in another package is built from. docs/guides/new_game.md is the guide."""

from touchline.agents.game_agents import GameAgents, Picks, SearchSettings
from touchline.envs.core.compiled import bits, portable_math, rng
from touchline.envs.core.compiled.actions import Actions, Group
from touchline.envs.core.compiled.jit import Array, Code, Record, State, kernel
from touchline.envs.core.compiled.layout import Layout, Section, View
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch
from touchline.envs.core.compiled.record import (
    MAX_SEATS,
    SPECTATOR,
    Event,
    announce,
    finish,
    first_seat,
    game_record,
    score,
    seat_after,
)
from touchline.envs.core.compiled.rules import Rules
from touchline.envs.core.config import GameConfig, Seat, seat_name
from touchline.envs.core.drill import Drill
from touchline.envs.core.entities import Entity
from touchline.envs.core.entry_points import EntryPoints
from touchline.envs.core.game import Game, SeatView
from touchline.envs.core.position import require
from touchline.envs.core.support.validation import Model

__all__ = [
    "MAX_SEATS",
    "SPECTATOR",
    "Actions",
    "Array",
    "Code",
    "Drill",
    "Entity",
    "EntryPoints",
    "Event",
    "Game",
    "GameAgents",
    "GameConfig",
    "Group",
    "Layout",
    "Model",
    "Picks",
    "Record",
    "Rules",
    "SearchSettings",
    "Seat",
    "SeatView",
    "Section",
    "State",
    "View",
    "announce",
    "as_record",
    "bits",
    "clear",
    "copy",
    "finish",
    "first_seat",
    "game_record",
    "kernel",
    "portable_math",
    "require",
    "rng",
    "score",
    "scratch",
    "seat_after",
    "seat_name",
]
