"""A policy file, as its header and its arrays."""

from typing import Any

_Contents = tuple[dict[str, Any], dict[str, Any]]


def _from_format_1(contents: _Contents) -> _Contents:
    header, arrays = contents
    return header | {"features": None, "network": "move_scorer_v0"}, arrays


MIGRATIONS = (_from_format_1,)
