"""The settings of training and search, with their defaults in each game."""

import inspect
import json
from collections.abc import Mapping
from typing import Any

import griffe

from docs.parts.tables import NAMES, markdown
from touchline.agents.game_agents import agents_of
from touchline.agents.search import SearchSettings
from touchline.agents.training import make_plan
from touchline.envs import find_game

GAMES = [find_game(name).with_options() for name in NAMES]


def _written(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return "None" if value is None else json.dumps(value, separators=(",", ":")).strip('"')


def _in_each_game(name: str, values: list[Mapping[str, Any]]) -> str:
    written = [_written(one[name]) for one in values]
    return " / ".join(written) if len(set(written)) > 1 else written[0]


def _meanings(owner: type) -> dict[str, str]:
    """The docstrings of a class's fields, which Python does not keep."""
    parsed = griffe.visit(owner.__module__, None, inspect.getsource(owner))[owner.__name__]
    return {name: field.docstring.value for name, field in parsed.attributes.items()}


def settings_parts() -> dict[str, str]:
    plans = [make_plan(game, steps=1) for game in GAMES]
    training = [
        (f"`{name}`", _in_each_game(name, [plan.settings for plan in plans]), field.description)
        for group in plans[0].recipe
        for name, field in type(group).model_fields.items()
    ]
    plain = [agents_of(game).search._asdict() for game in GAMES]
    expert = [agents_of(game).expert._asdict() for game in GAMES]
    earlier = [agents_of(game).expert_v0._asdict() for game in GAMES]
    search = [
        (f"`{name}`", *(_in_each_game(name, one) for one in (plain, expert, earlier)), meaning)
        for name, meaning in _meanings(SearchSettings).items()
    ]
    return {
        "training": markdown(("Setting", "Default", "Meaning"), training),
        "search": markdown(("Setting", "`search`", "`expert`", "`expert_v0`", "Meaning"), search),
    }
