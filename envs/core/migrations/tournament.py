"""`tournament.json`. An old one keeps its format's number, which says how its games are rebuilt."""

import contextlib
import re
from typing import Any

from touchline.envs.core.migrations.names import as_v0

C_MATH_FORMAT = 1
"""Its games were played on the C library's functions."""
COUNTED_LUCK_FORMAT = 2
"""Up to this format the agents' seeds were counted up from the first deal's."""


def _from_format_1(plan: dict[str, Any]) -> dict[str, Any]:
    return plan | {"format": C_MATH_FORMAT}


def _with_versions(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A user's own label stays. The results are tied to the old names, so those are kept too."""
    renamed: dict[str, dict[str, Any]] = {}
    for entry in entries:
        old, agent = entry["name"], entry["agent"] and as_v0(entry["agent"])
        first = agent if re.sub(r" #\d+$", "", old) == entry["agent"] else old
        name, copy = first, 1
        while name in renamed:
            copy += 1
            name = f"{first} #{copy}"
        renamed[name] = entry | {"name": name, "agent": agent, "stored_name": old}
    return list(renamed.values())


def _from_format_2(plan: dict[str, Any]) -> dict[str, Any]:
    with contextlib.suppress(KeyError, TypeError):  # the model then says what is wrong
        plan = plan | {"agents": _with_versions(plan["agents"])}
    return {"format": COUNTED_LUCK_FORMAT} | plan


MIGRATIONS = _from_format_1, _from_format_2
