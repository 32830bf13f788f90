"""Where each slot's games come from: a seed, or a generator that the user has put in its place."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.seeding import MAX_SEED, checked_seed

UNKNOWN = -1
"""Gymnasium's seed for a generator that was assigned."""


def low_bits(seed: Any) -> int:
    """A seed of any size, as 64 bits. Gymnasium's own seeds have 128."""
    if isinstance(seed, numbers.Integral) and int(seed) > MAX_SEED:
        return int(seed) & MAX_SEED
    return checked_seed(seed)


def one_a_slot(seed: Any, size: int) -> Sequence[Any]:
    """A list of seeds as it is. From one seed the slots count up."""
    if seed is None:
        return [None] * size
    if not isinstance(seed, list | tuple | range) and np.ndim(seed) != 1:
        first = low_bits(seed)
        return range(first, first + size)
    if len(seed) != size:
        raise OptionError(f"a list of seeds must have {size:,}, one a game, not {len(seed):,}")
    return list(seed)


class SlotSeeds:
    """Gymnasium's `np_random` and `np_random_seed` for each slot."""

    def __init__(self, size: int) -> None:
        self._seeds = np.zeros(size, dtype=np.uint64)
        self._generators: dict[int, np.random.Generator] = {}
        self._assigned: dict[int, np.random.Generator] = {}

    def note(self, rows: Any, seeds: Any) -> None:
        """These slots follow seeds again, and get new generators."""
        self._seeds[rows] = seeds
        for row in np.asarray(rows).tolist() if self._generators else ():
            self._generators.pop(row, None)
            self._assigned.pop(row, None)

    def seed(self, row: int) -> int:
        return UNKNOWN if row in self._assigned else int(self._seeds[row])

    def generator(self, row: int) -> np.random.Generator:
        if row not in self._generators:
            self._generators[row] = np.random.default_rng(self.seed(row))
        return self._generators[row]

    def assign(self, rows: Iterable[int], generator: object) -> None:
        if not isinstance(generator, np.random.Generator):
            raise OptionError(f"np_random must be a NumPy Generator, not {quoted(generator)}")
        for row in rows:
            self._generators[row] = self._assigned[row] = generator

    def draw(self, rows: Iterable[int]) -> dict[int, int]:
        """A seed for the next game of each of these slots that has an assigned generator."""
        assigned = (int(row) for row in rows if row in self._assigned) if self._assigned else ()
        return {row: int(self._assigned[row].integers(2**64, dtype=np.uint64)) for row in assigned}
