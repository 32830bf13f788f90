"""An env's step, taken apart into the move that was chosen and the forced ones after it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.single_step import act_once
from touchline.envs.core.game import AnyGame, copy_of

Records = NDArray[Any]


def legal_in(records: Records) -> list[int]:
    return members(records[0]["legal"])


def after_one(game: AnyGame, before: Records, action: int) -> Records:
    records = copy_of(before)
    game.rules.compiled(act_once)(records, int(action), np.empty(0, np.float32))
    return records


def forced_stops(game: AnyGame, before: Records, action: Any) -> Iterator[Records]:
    """The states after `action` in which the env made a forced move."""
    if not isinstance(action, int) or action not in legal_in(before):
        return
    while len(legal := legal_in(before := after_one(game, before, action))) == 1:
        yield before
        (action,) = legal
