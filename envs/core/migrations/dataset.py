"""A dataset's header."""

import contextlib
from typing import Any

from touchline.envs.core.migrations.names import as_v0


def _from_format_1(header: dict[str, Any]) -> dict[str, Any]:
    with contextlib.suppress(KeyError, TypeError):  # the model then says what is wrong
        return header | {"agents": [as_v0(name) for name in header["agents"]]}
    return header


MIGRATIONS = (_from_format_1,)
