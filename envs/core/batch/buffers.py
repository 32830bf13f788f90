"""A batch's arrays, and the check that they fit in memory."""

import math
import mmap
import weakref
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.batch_step import Buffers
from touchline.envs.core.compiled.rng import STREAM
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import as_bytes
from touchline.envs.core.support.ram import memory_limit

_COPIED = ("states", "observation", "masks")
_MOST_SPARE = 128 << 20
_spare: deque[NDArray[np.uint8]] = deque(maxlen=1)
"""The block of the copies that were dropped last, up to `_MOST_SPARE` bytes."""


def _rows(game: AnyGame) -> dict[str, tuple[np.dtype[Any], tuple[int, ...]]]:
    """Each buffer's type and its shape for one game."""
    view, seats = game.layout.size(game.seats), game.seats
    rows: dict[str, tuple[Any, tuple[int, ...]]] = {
        "states": (game.rules.record, ()),
        "actions": (np.int64, ()),
        "vectors": (np.float32, (len(game.vector),)),
        "legal": (np.int64, game.rules.record["legal"].shape),
        "samplers": (STREAM, ()),
        "sampled": (np.int64, ()),
        "observation": (game.layout.dtype, (view,)),
        "masks": (game.mask_dtype, ()),
        "seat": (np.int64, ()),
        "rewards": (np.float64, (seats,)),
        "terminated": (np.bool_, ()),
        "truncated": (np.bool_, ()),
        "winners": (np.bool_, (seats,)),
        "ending": (np.int8, ()),
        "final_observation": (game.layout.dtype, (seats, view)),
    }
    return {name: (np.dtype(dtype), shape) for name, (dtype, shape) in rows.items()}


def bytes_a_game(game: AnyGame) -> int:
    """What a batch holds for each game: its record and its row of every buffer."""
    rows = _rows(game).values()
    return sum(dtype.itemsize * math.prod(shape) for dtype, shape in rows)


def _need(game: AnyGame, num_envs: int) -> str:
    gibibytes = num_envs * bytes_a_game(game) / 2**30
    return f"a batch of {num_envs:,} games needs {gibibytes:,.1f} GiB of memory"


def check_memory(game: AnyGame, num_envs: int) -> None:
    """The system hands out pages lazily, so an allocation that is too large may seem to succeed."""
    if num_envs * bytes_a_game(game) > (limit := memory_limit()):
        raise OptionError(f"{_need(game, num_envs)}, and this machine has {limit / 2**30:,.1f} GiB")


def _block(size: int) -> NDArray[np.uint8]:
    """Undefined bytes. `malloc` would hand a large block back to the system, which zeroes it."""
    try:
        block = _spare.pop()
    except IndexError:
        block = np.empty(0, np.uint8)
    if len(block) != size:
        block = np.empty(size, np.uint8)
    lent = np.frombuffer(block.data, np.uint8)  # every view of this one keeps it alive
    if size <= _MOST_SPARE:
        weakref.finalize(lent, _spare.append, block).atexit = False
    return lent


def _for_copies(
    rows: dict[str, tuple[np.dtype[Any], tuple[int, ...]]], size: int
) -> dict[str, Any]:
    """Copies are made by the thousand, and page faults would cost more than the copying.

    So the large arrays are one block, which is kept for the next batch, and the last
    views lie in pages that the system zeroes only if a game ends.
    """
    bytes_of = {
        name: size * dtype.itemsize * math.prod(shape) for name, (dtype, shape) in rows.items()
    }
    block, start, arrays = _block(sum(bytes_of[name] for name in _COPIED)), 0, {}
    for name in _COPIED:
        arrays[name] = np.ndarray((size, *rows[name][1]), rows[name][0], block, start)
        start += bytes_of[name]
    pages = mmap.mmap(-1, bytes_of["final_observation"], access=mmap.ACCESS_COPY)
    dtype, shape = rows["final_observation"]
    return arrays | {"final_observation": np.frombuffer(pages, dtype).reshape(size, *shape)}


def allocate(game: AnyGame, num_envs: int, autoreset: bool, for_copies: bool = False) -> Buffers:
    """New buffers. `for_copies` leaves undefined what `batch_step.copy_games` writes."""
    check_memory(game, num_envs)
    try:
        rows = _rows(game)
        arrays = _for_copies(rows, num_envs) if for_copies else {}
        for name, (dtype, shape) in rows.items():
            if name not in arrays:
                arrays[name] = np.empty((num_envs, *shape), dtype=dtype)
                arrays[name].view(np.uint8).fill(0)  # `np.zeros` would leave page faults for later
        if not for_copies:
            as_bytes(arrays["states"])[:] = as_bytes(game.new_records(1))
        return Buffers(**arrays, starts=game.start_table, autoreset=autoreset)
    except (MemoryError, OSError):
        raise OptionError(f"{_need(game, num_envs)}, which the system refused") from None
