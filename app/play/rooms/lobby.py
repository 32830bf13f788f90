"""What the lobby offers: games, their simple options, and agents by name."""

import functools
import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any

from touchline.agents.registry import VERSIONED, load_agent, named_agent
from touchline.agents.views import Agent
from touchline.envs.core.config import GameConfig
from touchline.envs.core.errors import OptionError, TouchlineError, quoted, suggestion
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.processes import LateError
from touchline.play.presenters import presenter_of
from touchline.play.presenters.base import Json
from touchline.play.requests import GameChoice

YOU, GUEST = "you", "guest"
"""What stands in a seat's place for the person who opens the room, and for one who joins it."""
_CHOICES_REMEMBERED = 64
_FOR_PROGRAMMERS = re.compile(r" \([A-Z]\d+(, [A-Z]\d+)*\)|`")
"""In an option's description: the numbers of rules, which only the docs show, and code marks."""
_log = logging.getLogger(__name__)


def _simple_options(game: AnyGame) -> dict[str, Json]:
    """The game's own numbers, choices and switches. Only the command line can set the rest."""
    values = game.config.model_dump(mode="json")
    return {
        name: {
            "value": values[name],
            "meaning": _FOR_PROGRAMMERS.sub("", schema.get("description", "")),
            **{key: schema[key] for key in ("type", "enum", "minimum", "maximum") if key in schema},
        }
        for name, schema in game.config_model.model_json_schema()["properties"].items()
        if name not in (*GameConfig.model_fields, "players")
        and ("enum" in schema or schema.get("type") in ("integer", "number", "boolean"))
    }


def _description(game: AnyGame) -> Json:
    presenter = presenter_of(game)
    return {
        "name": game.name,
        "versioned_name": game.versioned_name(),
        "title": presenter.title,
        "summary": game.summary,
        "sizes": game.table_sizes,
        "seats": game.seats,
        "options": _simple_options(game),
        "drills": {name: presenter.drill(name) for name in game.drills},
        "start": None if game.drill is None and game.config.start else game.config.start or "",
        "cover": presenter.cover(),
        "rules": presenter.rules(general=True),
    }


def _at_size(game: AnyGame, seats: int, options: Mapping[str, Any]) -> AnyGame:
    size = {} if seats == game.seats else {"players": seats}
    return game.from_dict({**game.config.model_dump(), **options, **size})


class Lobby:
    """`games` come with the options that a room starts from."""

    def __init__(self, games: Sequence[AnyGame]) -> None:
        by_version = sorted(games, key=lambda game: game.version)
        self._games = {game.versioned_name(): game for game in games}
        self._games |= {game.name: game for game in by_version}  # a bare name is the newest
        newest = {name.rpartition("_v")[0]: name for name in VERSIONED}
        bare = {versioned: name for name, versioned in newest.items()}
        self._agents = {bare.get(name, name): bare.get(name, name) for name in VERSIONED}
        self._fitting = functools.lru_cache(_CHOICES_REMEMBERED)(self._agents_that_load)
        self.listing = [_description(game) for game in games]

    def offer(self, name: str, agent: str) -> None:
        """Add an agent. It must load at some table, or the page would silently leave it out."""
        if name.casefold() in map(str.casefold, (YOU, GUEST, *VERSIONED, *self._agents)):
            raise OptionError(f"the agent name {quoted(name)} is taken")
        refusals = []
        for game in self._games.values():
            for seats in sorted(game.table_sizes, key=lambda seats: seats != game.seats):
                try:
                    load_agent(agent, _at_size(game, seats, {}))
                except TouchlineError as refusal:
                    if isinstance(refusal.__cause__, LateError):  # it would be at every table
                        raise
                    refusals.append(refusal)
                else:
                    self._agents[name] = agent
                    return
        raise refusals[0]

    def game(self, choice: GameChoice) -> AnyGame:
        if choice.game not in self._games:
            hint = suggestion(choice.game, self._games)
            raise OptionError(f"unknown game {quoted(choice.game)}; {hint}")
        start = self._games[choice.game]
        if choice.seats not in start.table_sizes:
            raise OptionError(f"{start.title} has no table of {quoted(choice.seats)}")
        for name in choice.options.keys() - _simple_options(start).keys():
            raise OptionError(f"the page cannot set the option {quoted(name)}")
        if choice.drill and choice.drill not in start.drills:  # `start` would also read positions
            raise OptionError(f"{start.title} has no drill {quoted(choice.drill)}")
        drill = {} if choice.drill is None else {"start": choice.drill or None}
        return _at_size(start, choice.seats, {**choice.options, **drill})

    def agents(self, game: AnyGame) -> tuple[str, ...]:
        """The names of the agents that can play at this table."""
        return tuple(self._fitting(game.versioned_name(), game.config.model_dump_json()))

    def table(self, choice: GameChoice) -> Json:
        """Its `sides`, the `agents` that can play at it, and why each `absent` one cannot."""
        game = self.game(choice)
        here = self.agents(game)
        absent = {name: self._why_absent(name, game) for name in self._agents if name not in here}
        return {"sides": game.config.sides, "agents": here, "absent": absent}

    def _why_absent(self, name: str, game: AnyGame) -> str:
        """Found by trying other tables, as the agent's own refusal may name a path."""
        start, shown = self._games[game.versioned_name()], _simple_options(game)

        def plays(base: AnyGame, seats: int, options: Mapping[str, Any]) -> bool:
            try:
                return name in self.agents(_at_size(base, seats, options))
            except TouchlineError:
                return False

        bases = start, type(start).from_dict({})  # the command line may have set the option
        for base in (base for base in bases if plays(base, game.seats, {})):
            causes = [
                f"{option.replace('_', ' ')} = {shown[option]['value']}".removesuffix(".0")
                for option, usual in _simple_options(base).items()
                if usual != shown[option]
                and not plays(base, game.seats, {option: shown[option]["value"]})
            ]
            return f"not made for {' or '.join(causes) or 'these options'}"
        if any(plays(base, base.seats, {}) for base in bases):
            return f"not made for {game.seats} seats"
        return f"not made for this table of {game.title}"

    def _agents_that_load(self, versioned_name: str, options: str) -> list[str]:
        start = self._games[versioned_name]
        game, names = type(start)(start.config_model.model_validate_json(options)), []
        for name in self._agents:
            try:
                self.load(name, game)
                names.append(name)
            except TouchlineError as refusal:  # it may name a path, so it is not for the page
                _log.info("%s is not offered in %s: %s", name, versioned_name, refusal)
        return names

    def load(self, name: str, game: AnyGame) -> Agent:
        return load_agent(self._agents[name], game)

    def is_expert(self, name: str) -> bool:
        return self._agents[name] in ("expert", "expert_v0")

    def is_trusted(self, name: str) -> bool:
        return named_agent(self._agents[name]).is_trusted()
