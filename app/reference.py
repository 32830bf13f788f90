"""A game's options, observation and actions as tables, read from its declarations."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BaseModel

from touchline.envs.core.compiled.layout import Section
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame

_LONGEST_DEFAULT = 40


class Reference(NamedTuple):
    note: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]


def _span(first: int, size: int) -> str:
    return str(first) if size == 1 else f"{first}–{first + size - 1}"


def _option_rows(model: BaseModel, prefix: str = "") -> Iterator[tuple[str, ...]]:
    values = model.model_dump(mode="json")
    for name, field in type(model).model_fields.items():
        if isinstance(inner := getattr(model, name), BaseModel):
            yield from _option_rows(inner, f"{prefix}{name}.")
            continue
        default = "not set" if values[name] is None else json.dumps(values[name])
        if len(default) > _LONGEST_DEFAULT:
            default = f"{len(values[name])} entries"
        yield prefix + name, default, _allowed(field), field.description or ""


def _allowed(field: Any) -> str:
    if get_origin(field.annotation) is Literal:
        return ", ".join(json.dumps(choice) for choice in get_args(field.annotation))
    if field.annotation is bool:
        return "false, true"
    signs = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
    return ", ".join(
        f"{sign} {getattr(limit, name):,}"
        for limit in field.metadata
        for name, sign in signs.items()
        if hasattr(limit, name)
    )


def _section_rows(sections: tuple[Section, ...], prefix: str) -> Iterator[tuple[str, ...]]:
    first = 0
    for section in sections:
        shape = " × ".join(map(str, section.dimensions)) or "1"
        values = f"{section.low:g} to {section.high:g}"
        yield section.name, prefix + _span(first, section.size), shape, values, section.meaning
        first += section.size


def _observation(game: AnyGame) -> Reference:
    layout = game.layout
    note = f"{layout.size(game.seats)} numbers of type {layout.dtype} with {game.seats} seats."
    if layout.per_seat:
        note += (
            f" The rows marked + form a block of {layout.size(1) - layout.size(0)} that repeats for"
            f" each seat from index {layout.size(0)}: the viewer's first, then leftward."
        )
    rows = [*_section_rows(layout.shared, ""), *_section_rows(layout.per_seat, "+")]
    return Reference(note, ("Section", "Index", "Shape", "Values", "Meaning"), rows)


def _actions(game: AnyGame) -> Iterator[Reference]:
    rows: list[tuple[str, ...]] = []
    for group in game.actions.groups:
        first = getattr(game.actions, group.name)
        rows.append((group.name, _span(first, group.size), game.action_names[first], group.meaning))
    columns = ("Group", "Index", "First name", "Meaning")
    yield Reference(f"{game.actions.total} discrete actions.", columns, rows)
    with contextlib.suppress(OptionError):  # the game has no continuous form
        vector = game.with_options(actions="continuous").vector
        note = f'With `actions="continuous"`, {len(vector)} numbers from -1 to 1.'
        rows = [(name, str(index), vector[name]) for index, name in enumerate(vector)]
        yield Reference(note, ("Component", "Index", "Meaning"), rows)


def references(game: AnyGame) -> dict[str, list[Reference]]:
    columns = ("Option", "Default", "Allowed", "Meaning")
    return {
        "options": [Reference("", columns, list(_option_rows(game.config)))],
        "observation": [_observation(game)],
        "actions": list(_actions(game)),
    }
