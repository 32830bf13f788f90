"""`analysis.json`."""

import contextlib
from typing import Any

from touchline.envs.core.migrations.names import as_v0


def _from_format_1(analysis: dict[str, Any]) -> dict[str, Any]:
    """Its deals counted up from the seed itself."""
    analysis = {"first_seed": analysis.get("seed"), **analysis}
    for part in ("base", "variant"):
        with contextlib.suppress(KeyError, TypeError):  # there may be no variant
            agents = [one | {"name": as_v0(one["name"])} for one in analysis[part]["agents"]]
            analysis[part] = analysis[part] | {"agents": agents}
    return analysis


MIGRATIONS = (_from_format_1,)
