"""A whole run as a TOML file: what `train --plan` reads, and what each run writes of itself."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from touchline.agents.training.opponents import as_typed
from touchline.agents.training.plan import EVALUATION_GAMES, Plan
from touchline.agents.training.settings import Request, Values
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.config_file import read_config
from touchline.envs.core.support.files import MEGABYTE, FileKind
from touchline.envs.core.support.validation import Model

PLAN_FILE = FileKind[dict[str, Any]]("plan", MEGABYTE)


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


class PlanFile(Model):
    """Each key but the two tables is named after the argument of `train` that it stands for."""

    game: str | None = None
    minutes: float | None = None
    steps: int | None = None
    seed: int = 0
    opponent: Annotated[list[str] | None, BeforeValidator(_listed)] = None
    init: str | None = None
    teacher: str | None = None
    network: str | None = None
    eval_games: int = EVALUATION_GAMES
    workers: int | None = None
    threads: int | None = None
    device: str = "cpu"
    out: Annotated[str, Field(min_length=1)] | None = None
    settings: Values = Field(default_factory=dict)
    options: dict[str, Any] = Field(default_factory=dict)


def read_plan(path: str | os.PathLike[str]) -> PlanFile:
    return PlanFile.checked(read_config(path, PLAN_FILE), OptionError, PLAN_FILE.subject(path))


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _value(name)


def _value(value: Any) -> str:
    """TOML spells JSON's values alike, but for tables and one control character."""
    if isinstance(value, Mapping):
        return f"{{{', '.join(_pairs(value))}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _pairs(table: Mapping[str, Any]) -> Iterator[str]:
    """TOML has no null, so what is unset is left out."""
    return (f"{_key(key)} = {_value(value)}" for key, value in table.items() if value is not None)


def _can_be_given(game: AnyGame, plan: Plan, name: str) -> bool:
    recipe = plan.recipe
    request = Request(
        game, {name: recipe.values()[name]}, plan.opponents, plan.teacher, plan.network, None
    )
    try:
        for group in recipe:
            group.check(request, recipe.run)
    except OptionError:
        return False
    return True


def plan_text(game: AnyGame, plan: Plan, workers: int, threads: int, device: str) -> str:
    """With every default, so that the file still means this run when the defaults have changed."""
    head = {
        "format": PLAN_FILE.format.version,
        "game": game.versioned_name(),
        "seed": plan.origin.seed,
        **plan.model_dump(include={"minutes", "steps", "init", "teacher", "network"}),
        "opponent": as_typed(plan.opponents) or None,
        "eval_games": plan.evaluation_games,
        "workers": workers,
        "threads": threads,
        "device": device,
    }
    settings = plan.model_dump(mode="json")["settings"]
    given = {name: value for name, value in settings.items() if _can_be_given(game, plan, name)}
    others = {name: value for name, value in settings.items() if name not in given}
    lines = [*_pairs(head), "", "[settings]", *_pairs(given)]
    lines += (f"# {pair}, a default that this run does not let you set" for pair in _pairs(others))
    options = dict(plan.origin.options)
    if isinstance(options.get("start"), list | dict):  # a position may hold nulls
        options["start"] = json.dumps(options["start"], ensure_ascii=False)
    return "\n".join([*lines, "", "[options]", *_pairs(options), ""])
