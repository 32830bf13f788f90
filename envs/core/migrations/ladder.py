"""A ladder's file."""

import contextlib
from typing import Any


def _from_format_1(ladder: dict[str, Any]) -> dict[str, Any]:
    with contextlib.suppress(KeyError, TypeError):  # the model then says what is wrong
        return ladder | {"pairings": [{"release": "0.1.0"} | one for one in ladder["pairings"]]}
    return ladder


MIGRATIONS = (_from_format_1,)
