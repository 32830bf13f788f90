"""What a game supplies in compiled code, and the stubs through which generic code calls it.

A jitted function passed as an argument never hits numba's disk cache. A call to one of these stubs
instead compiles to the rule of whichever game the record belongs to.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
import numpy as np

from touchline.envs.core.compiled.cache import compile_entry, folder_of, source_hash
from touchline.envs.core.compiled.jit import Array, Function, Record, dispatch

_by_record: dict[Any, "Rules"] = {}


def _no_vectors(game: Record, vector: Array) -> None:
    pass


@dataclass(eq=False)
class Rules:
    """One game's kernels, each described at the stub of the same name below.

    Every source file that they use must lie in or below the folder of `apply`, or in this one.
    """

    name: str
    record: np.dtype[np.void]
    reset: Callable[[Record], None]
    legal_actions: Callable[[Record], None]
    apply: Callable[[Record, int], None]
    observe: Callable[[Record, int, Array], None]
    determinize: Callable[[Record, int], None]
    apply_vector: Callable[[Record, Array], None] = _no_vectors

    def __post_init__(self) -> None:
        if _by_record.setdefault(numba.from_dtype(self.record), self) is not self:
            raise TypeError(f"{self.name} needs a record type that no other game has")
        self._digest = source_hash(folder_of(self.apply))
        self._entries: dict[Any, Any] = {}

    def compiled(self, driver: Function) -> Function:
        """A generic driver as an entry point for this game alone.

        The driver may also use kernels from its own folder and from below it.
        """
        if driver not in self._entries:
            digest = self._digest
            if folder_of(driver) != Path(__file__).parent:
                digest += source_hash(folder_of(driver))
            self._entries[driver] = compile_entry(driver, self.name, digest)
        return self._entries[driver]  # type: ignore[no-any-return]


def rules_of(record_type: Any) -> Rules:
    """The rules for a record's numba type."""
    return _by_record[record_type]


def _rule(stub: Function) -> Function:
    dispatch(
        stub,
        lambda record, *_: getattr(rules_of(record), stub.__name__),
        inline=stub.__name__ == "observe",
    )
    return stub


@_rule
def reset(game: Record) -> None:
    """Start a new game in a record that holds the options and whatever the last game left."""


@_rule
def legal_actions(game: Record) -> None:
    """Add the actions open to `game.seat` to the empty bit set `game.legal`.

    A game that is played with vectors adds none.
    """


@_rule
def apply(game: Record, action: int) -> None:
    """Play a legal action, up to the next decision (setting `game.seat`) or to `finish`."""


@_rule
def apply_vector(game: Record, vector: Array) -> None:
    """Play a `float32` vector in [-1, 1], for a game with a continuous form."""


@_rule
def observe(game: Record, seat: int, row: Array) -> None:
    """Write every number of `row` with what `seat`, or the `SPECTATOR`, knows."""


@_rule
def determinize(game: Record, seat: int) -> None:
    """Deal again all that `seat` cannot see, from its view and `game.rng` alone."""
