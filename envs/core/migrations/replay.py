"""A replay. One of format 1 keeps its number, which says how its game is played again."""

from typing import Any

from touchline.envs.core.migrations.names import as_v0

C_MATH_FORMAT = 1
"""Its game was played on the C library's functions."""


def _from_format_1(replay: dict[str, Any]) -> dict[str, Any]:
    return replay | {"format": C_MATH_FORMAT}


def _with_version(name: Any) -> Any:
    if not isinstance(name, str):  # the model then says what is wrong
        return name
    agent, mark, copy = name.partition(" #")
    return as_v0(agent) + mark + copy


def _from_format_2(replay: dict[str, Any]) -> dict[str, Any]:
    return replay | {
        key: [_with_version(name) for name in names]
        for key, names in replay.items()
        if key.casefold() == "names" and isinstance(names, list)
    }


MIGRATIONS = _from_format_1, _from_format_2
