"""An env's step, taken apart into the move that was chosen and the forced ones after it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.single_step import act_once
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.game import AnyGame, copy_of

Records = NDArray[Any]
Action = int | tuple[float, ...]
"""An index, or a vector."""


class Part(NamedTuple):
    """One action of a longer move. It is `forced` if the rules left no choice."""

    before: Records
    action: Action
    forced: bool
    after: Records


def legal_in(records: Records) -> list[int]:
    return members(records[0]["legal"])


def after_one(game: AnyGame, before: Records, action: Action) -> Records:
    records = copy_of(before)
    code, vector = (Command.VECTOR, action) if isinstance(action, tuple) else (action, ())
    game.rules.compiled(act_once)(records, int(code), np.array(vector, np.float32))
    return records


def forced_stops(game: AnyGame, before: Records, action: Any) -> Iterator[Records]:
    """The states after `action` in which the env made a forced move."""
    if not isinstance(action, int) or action not in legal_in(before):
        return
    while len(legal := legal_in(before := after_one(game, before, action))) == 1:
        yield before
        (action,) = legal
