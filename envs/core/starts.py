"""The option `start` as a table of records, from which compiled code begins every game."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled import rng, single_step
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.errors import PositionError
from touchline.envs.core.game import AnyGame, record_at
from touchline.envs.core.position import loaded, require
from touchline.envs.core.records import as_bytes
from touchline.envs.core.support.validation import folded

_OF_ONE_GAME = ("rng", "steps")
"""The keys of a position that belong to the game it was taken from. Each restart has its own."""
_TRIAL_DEALS = 64


def start_table(game: AnyGame) -> NDArray[Any]:
    """A row for each position: its record, and what the kernel `deal_open` is to fill in."""
    if game.config.start is None:
        return _rows(game, 0)
    return _table(type(game), game.config.model_dump_json())


def _rows(game: AnyGame, count: int) -> NDArray[Any]:
    fields = [("state", game.rules.record), ("opening", game.rules.opening)]
    return np.zeros(count, np.dtype(fields, align=True))


@functools.lru_cache(maxsize=16)  # every env and agent makes its game again
def _table(kind: type[AnyGame], options: str) -> NDArray[Any]:
    game = kind(kind.config_model.model_validate_json(options))
    start, place = game.config.start, "start"
    try:
        if game.drill is not None:
            place = f"the drill {start} does not suit these options"
            positions = game.drill.positions(game)
        else:
            positions = start if isinstance(start, list) else [start]
        table = _rows(game, len(positions))
        for index, position in enumerate(positions):
            place = f"start[{index}]" if isinstance(start, list) else place
            _fill(game, position, table[index : index + 1])
    except PositionError as cause:
        raise PositionError(f"{place}: {str(cause).removeprefix('position: ')}") from None
    return table


def _fill(game: AnyGame, position: Mapping[str, Any], row: NDArray[Any]) -> None:
    own = {key: value for key, value in position.items() if folded(key) not in _OF_ONE_GAME}
    chance = np.random.default_rng(0)
    untouched = chance.bit_generator.state
    records, checked = loaded(game, own, chance)
    require(
        game.rules.deals_open or chance.bit_generator.state == untouched,
        f"{game.name} has no kernel deal_open to deal what the position leaves out",
    )
    game.leave_open(record_at(records), checked, record_at(row["opening"]))
    as_bytes(row)[0, : records.itemsize] = as_bytes(records)[0]
    _require_decision(game, row)


def _require_decision(game: AnyGame, row: NDArray[Any]) -> None:
    """A batch would restart such a game for ever."""
    states, nothing = game.new_records(1), np.empty(0, np.float32)
    states["rng"] = rng.streams(0, 1)
    begin, act = game.rules.compiled(single_step.begin), game.rules.compiled(single_step.act)
    for _ in range(_TRIAL_DEALS):
        begin(states, row)
        act(states, int(Command.SETTLE), nothing)
        require(states["status"][0] == Status.LIVE, "the game ends before anybody has a choice")
