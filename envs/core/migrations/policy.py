"""A policy file, as its header and its arrays."""

from typing import Any

_Contents = tuple[dict[str, Any], dict[str, Any]]


def _from_format_1(contents: _Contents) -> _Contents:
    header, arrays = contents
    return header | {"features": None, "network": "move_scorer_v0"}, arrays


def _from_format_2(contents: _Contents) -> _Contents:
    header, arrays = contents
    options = header.get("options")
    by_result = isinstance(options, dict) and options.get("reward") == "outcome"
    return header | {"objective": {"outcome_share": 1.0} if by_result else {}}, arrays


MIGRATIONS = (_from_format_1, _from_format_2)
