"""What the lobby offers: games, their simple options, and agents by name."""

import functools
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from touchline.agents.loading import BASELINE_NAMES, BASELINES, load_agent
from touchline.agents.views import Agent
from touchline.envs.core.config import GameConfig
from touchline.envs.core.errors import OptionError, TouchlineError, quoted, suggestion
from touchline.envs.core.game import AnyGame
from touchline.play.presenters import presenter_of
from touchline.play.presenters.base import Json
from touchline.play.requests import GameChoice

YOU, GUEST = "you", "guest"
"""What stands in a seat's place for the person who opens the room, and for one who joins it."""
_TABLES_REMEMBERED = 64
_log = logging.getLogger(__name__)


def _simple_options(game: AnyGame) -> dict[str, Json]:
    """The game's own numbers and choices. The rest can only be set on the command line."""
    values = game.config.model_dump(mode="json")
    return {
        name: {
            "value": values[name],
            "meaning": schema.get("description", ""),
            **{key: schema[key] for key in ("type", "enum", "minimum", "maximum") if key in schema},
        }
        for name, schema in game.config_model.model_json_schema()["properties"].items()
        if name not in (*GameConfig.model_fields, "players")
        and ("enum" in schema or schema.get("type") in ("integer", "number"))
    }


class Lobby:
    """`games` come with the options that a table starts from; `agents` add to the baselines."""

    def __init__(self, games: Sequence[AnyGame], agents: Mapping[str, str] | None = None) -> None:
        self._games = {game.name: game for game in games}
        self._options = {game.name: _simple_options(game) for game in games}
        self._agents = {name: name for name in BASELINE_NAMES} | dict(agents or {})
        self._fitting = functools.lru_cache(_TABLES_REMEMBERED)(self._agents_that_load)

    def listing(self) -> list[Json]:
        return [
            {
                "name": name,
                "title": game.title,
                "summary": game.summary,
                "sizes": game.table_sizes,
                "seats": game.seats,
                "options": self._options[name],
                "cover": presenter_of(game).cover(),
                "rules": presenter_of(game).rules,
            }
            for name, game in self._games.items()
        ]

    def game(self, choice: GameChoice) -> AnyGame:
        if choice.game not in self._games:
            hint = suggestion(choice.game, self._games)
            raise OptionError(f"unknown game {quoted(choice.game)}; {hint}")
        start = self._games[choice.game]
        if choice.seats not in start.table_sizes:
            raise OptionError(f"{start.title} has no table of {quoted(choice.seats)}")
        for name in choice.options.keys() - self._options[choice.game].keys():
            raise OptionError(f"the page cannot set the option {quoted(name)}")
        table: dict[str, Any] = {**start.config.model_dump(), **choice.options}
        if choice.seats != start.seats:
            table["players"] = choice.seats
        return start.with_table(table)

    def agents(self, game: AnyGame) -> tuple[str, ...]:
        """The names of the agents that can play at this table."""
        return self._fitting(game.name, game.config.model_dump_json())

    def _agents_that_load(self, name: str, options: str) -> tuple[str, ...]:
        start = self._games[name]
        game = type(start)(start.config_model.model_validate_json(options))
        return tuple(agent for agent in self._agents if self._loads(agent, game))

    def _loads(self, name: str, game: AnyGame) -> bool:
        try:
            self.load(name, game)
        except TouchlineError as refusal:  # it may name a path, so it is not for the page
            _log.info("%s is not offered at a table of %s: %s", name, game.name, refusal)
            return False
        return True

    def load(self, name: str, game: AnyGame) -> Agent:
        return load_agent(self._agents[name], game)

    def is_baseline(self, name: str) -> bool:
        return self._agents[name].partition(",")[0].strip().casefold() in BASELINES
