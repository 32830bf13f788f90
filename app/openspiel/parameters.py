"""A game's options as OpenSpiel's parameters, which are flat and have one type each."""

import itertools
import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

from touchline.envs.core.compiled.record import RANDOM_SEAT
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.config_file import nested, overridden, read_config
from touchline.envs.core.support.validation import Model

Parameters = dict[str, Any]
_MARK = "_"
"""OpenSpiel hands over the given parameters, then the defaults in the order of their names. This
one sorts first and so parts them, or a default would override the value in a config file."""
_MAX_INT = 2**31 - 1


def _flat(model: Model, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in model.model_dump(mode="json").items():
        if isinstance(inner := getattr(model, key), Model):
            yield from _flat(inner, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _flat_options(game: AnyGame) -> Parameters:
    options = dict(_flat(game.config))
    if options["first_player"] == "random":
        options["first_player"] = RANDOM_SEAT
    return options


def _nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for path, value in flat.items():
        if path == "first_player" and value == RANDOM_SEAT:
            value = "random"
        options = overridden(options, nested(path, value))
    return options


def _survives_as_text(value: object) -> bool:
    if isinstance(value, float):
        return round(value, 9) == value
    if isinstance(value, str):
        return value.isidentifier() and value.lower() not in ("true", "false")
    return isinstance(value, int) and abs(value) <= _MAX_INT


def specification(game: type[AnyGame]) -> Parameters:
    """Every parameter with its default."""
    defaults = _flat_options(game.with_options())
    plain = {key: value for key, value in defaults.items() if _survives_as_text(value)}
    return plain | {"config": "", "options": "", _MARK: ""}


def game_from(game: type[AnyGame], parameters: Parameters) -> AnyGame:
    """The file `config`, overridden by the JSON in `options` and then by the other parameters."""
    defaults, named = specification(game), set(itertools.takewhile(_MARK.__ne__, parameters))
    given = {k: v for k, v in parameters.items() if k in named or v != defaults[k]}
    config, text = given.pop("config", ""), given.pop("options", "")
    try:
        options = json.loads(unquote(text) or "{}")
    except (ValueError, RecursionError):
        options = None
    if not isinstance(options, dict):
        raise OptionError(f"the parameter options must be a JSON object, not {quoted(text)}")
    options = overridden(read_config(config) if config else {}, options)
    return game.from_dict(overridden(options, _nested(given)))


def parameters_of(game: AnyGame) -> Parameters:
    """Parameters that make the same game from OpenSpiel's text for it, with no file."""
    defaults = _flat_options(game.with_options())
    types = {key: type(value) for key, value in specification(type(game)).items()}
    plain, rest = {}, {}
    for key, value in _flat_options(game).items():
        is_default = key in defaults and value == defaults[key]
        if types.get(key) is type(value) and _survives_as_text(value):
            if "." not in key or not is_default:
                plain[key] = value
        elif not is_default:
            rest[key] = value
    if rest:
        plain["options"] = quote(json.dumps(_nested(rest), separators=(",", ":")), safe="")
    return plain
