"""A kind of decision is a phase of a game, with a set of groups of actions that are open."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.game import AnyGame

PHASES = 128


def decision_kinds(game: AnyGame, records: NDArray[Any], masks: NDArray[Any]) -> Any:
    """A number for each game: a bit for each open group, times `PHASES`, plus any phase."""
    kinds = np.zeros(len(records), dtype=np.int64)
    if not game.vector:
        starts = [getattr(game.actions, group.name) for group in game.actions.groups]
        kinds = np.maximum.reduceat(masks, starts, axis=1) @ 2 ** np.arange(len(starts))
    return kinds * PHASES + (records["phase"] if "phase" in (records.dtype.names or ()) else 0)


def open_groups(game: AnyGame, kind: int) -> list[str]:
    return [group.name for n, group in enumerate(game.actions.groups) if kind // PHASES >> n & 1]
