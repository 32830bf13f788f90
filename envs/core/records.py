"""Arrays of states on their way to users and back.

Kernels trust a record, so one that was edited could steer them out of bounds. Users get copies
that carry a checksum of their content and of the game's options, and only those are taken back.
"""

import functools
import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame, copy_of

_OPTIONS_IN_HEADER = {"seats": "table size"} | {
    name: name for name in ("max_steps", "first_player", "on_illegal")
}


def as_bytes(states: NDArray[Any]) -> NDArray[np.uint8]:
    """Contiguous states as a row of bytes each. Writing to them changes the states."""
    return states.view(np.uint8).reshape(len(states), states.itemsize)


def take(states: NDArray[Any], rows: Any) -> NDArray[Any]:
    """A copy of some rows, byte by byte."""
    return np.asarray(states.view((np.void, states.itemsize)).take(rows)).view(states.dtype)


def _used_bytes(dtype: np.dtype[Any]) -> NDArray[np.uint8]:
    """255 for each byte of a field, and 0 for padding, which NumPy does not always copy."""
    if dtype.subdtype is not None:
        return np.tile(_used_bytes(dtype.base), dtype.itemsize // dtype.base.itemsize)
    used = np.full(dtype.itemsize, 0 if dtype.fields else 255, dtype=np.uint8)
    for field, offset, *_ in (dtype.fields or {}).values():
        used[offset : offset + field.itemsize] = _used_bytes(field)
    return used


@functools.cache
def _weights(dtype: np.dtype[Any]) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
    """The bits of each word that count, and the odd number that they are multiplied by."""
    used = _used_bytes(dtype).view(dtype)
    used["checksum"] = 0
    factors = np.frombuffer(hashlib.shake_128(b"").digest(2 * dtype.itemsize), dtype=np.uint64)
    return used.view(np.uint32), factors | np.uint64(1)


def _checksums(game: AnyGame, states: NDArray[Any]) -> NDArray[np.uint32]:
    used, factors = _weights(states.dtype)
    sums = (as_bytes(states).view(np.uint32) & used) @ factors
    return np.asarray(sums >> np.uint64(32), dtype=np.uint32) ^ np.uint32(game.options_hash)


def exported(game: AnyGame, states: NDArray[Any]) -> NDArray[Any]:
    """A copy with its checksums, which `imported` takes back."""
    records = copy_of(states)
    records["checksum"] = _checksums(game, records)
    return records


def imported(game: AnyGame, records: object) -> NDArray[Any]:
    """A copy of exported `records`, if they hold games under the options of `game`."""
    if not isinstance(records, np.ndarray) or records.ndim != 1 or not len(records):
        given = f"shape {records.shape}" if isinstance(records, np.ndarray) else quoted(records)
        raise OptionError(f"records must be an array of shape (N,), as `.records` is, not {given}")
    if records.dtype != game.rules.record:
        raise OptionError(f"these are not records of {game.versioned_name()}")
    states, blank = copy_of(np.asarray(records)), game.new_records(1)
    if not states["deals"].all():
        raise OptionError("these records hold no game yet; call reset() before taking them")
    if (wrong := states["checksum"] != _checksums(game, states)).any():
        row = int(wrong.argmax())
        differing = [
            o for name, o in _OPTIONS_IN_HEADER.items() if states[name][row] != blank[name]
        ]
        cause = f"has another {differing[0]}" if differing else "is of other options, or was edited"
        raise OptionError(f"record {row} does not suit this {game.versioned_name()}: it {cause}")
    states["checksum"] = 0
    return states
