"""An observation, declared once. The space, the kernel's record and the decoder all follow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from touchline.envs.core.compiled.jit import SetOnce
from touchline.envs.core.compiled.record import MAX_SEATS

View = dict[str, NDArray[Any]]
"""A decoded observation: an array for each section."""


@dataclass(frozen=True)
class Section:
    """A named part of an observation, whose numbers lie from `low` to `high`.

    `shape` is a length, a tuple of lengths, or `()` for one number. `meaning` goes into the docs.
    """

    name: str
    shape: int | tuple[int, ...]
    meaning: str
    high: float = 1
    low: float = 0

    @property
    def dimensions(self) -> tuple[int, ...]:
        return (self.shape,) if isinstance(self.shape, int) else self.shape

    @property
    def size(self) -> int:
        return math.prod(self.dimensions)


class Layout(SetOnce):
    """An observation: the `shared` sections, then the `per_seat` sections once for each seat.

    Seats run leftward from the viewer, who comes first. A kernel writes `view.<name>` and
    `view.seats[place].<name>` on `as_record(row, layout.record)`.
    """

    def __init__(
        self, dtype: DTypeLike, shared: Sequence[Section], per_seat: Sequence[Section] = ()
    ) -> None:
        self.dtype: Any = np.dtype(dtype)
        self.shared = tuple(shared)
        self.per_seat = tuple(per_seat)
        self._shared_size = sum(section.size for section in shared)
        self._seat_size = sum(section.size for section in per_seat)
        names = [section.name for section in (*shared, *per_seat)]
        if len(set(names)) < len(names):
            raise TypeError(f"section names repeat in {names}")
        fields = self._fields(shared)
        if per_seat:
            fields.append(("seats", np.dtype(self._fields(per_seat)), (MAX_SEATS,)))
        self.record = np.dtype(fields)

    def _fields(self, sections: Sequence[Section]) -> list[tuple[Any, ...]]:
        return [(section.name, self.dtype, section.dimensions) for section in sections]

    def size(self, seats: int) -> int:
        return self._shared_size + seats * self._seat_size

    def bounds(self, seats: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """The lowest and the highest value of each number in the observation."""
        sections = self.shared + seats * self.per_seat
        sizes = [section.size for section in sections]
        low = np.array([section.low for section in sections], dtype=self.dtype)
        high = np.array([section.high for section in sections], dtype=self.dtype)
        return low.repeat(sizes), high.repeat(sizes)

    def decode(self, observation: NDArray[Any], seats: int) -> View:
        """Split one observation, or a batch of them; a per-seat section gains a seat axis."""
        shared, blocks = np.split(observation, [self._shared_size], axis=-1)
        blocks = blocks.reshape(*observation.shape[:-1], seats, self._seat_size)
        return _split(shared, self.shared) | _split(blocks, self.per_seat)


def _split(numbers: NDArray[Any], sections: Sequence[Section]) -> View:
    view, start = {}, 0
    for section in sections:
        run = numbers[..., start : start + section.size]
        view[section.name] = run.reshape(numbers.shape[:-1] + section.dimensions)
        start += section.size
    return view
