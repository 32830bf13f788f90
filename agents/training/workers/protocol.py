"""What an algorithm and a run may ask of the workers. It needs no torch."""

import contextlib
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from touchline.envs.core.errors import TouchlineError

if TYPE_CHECKING:
    from torch import Tensor


class WorkerError(TouchlineError):
    """One of a training run's workers has failed, died or hung."""


class Workers:
    """The processes of a run, as one of them sees them. This class itself is a worker alone.

    `average`, `copy_first`, `total` and `from_first` wait for all the workers, so each worker must
    make the same calls in the same order.
    """

    rank = 0
    """This worker's number, from 0. The first alone evaluates, and writes the folder."""
    count = 1
    """How many workers there are."""

    def share_of(self, whole: int) -> int:
        """This worker's part of so many things. No two parts differ by more than one."""
        return len(range(self.rank, whole, self.count))

    def average(self, tensors: Iterable["Tensor"]) -> None:
        """Replace each floating-point tensor, in place, by its mean over the workers."""

    def copy_first(self, tensors: Iterable["Tensor"]) -> None:
        """Replace each tensor, in place, by the first worker's."""

    def total(self, *numbers: float) -> list[float]:
        """Each number's sum over the workers. The sum of a condition is a vote on it."""
        return [float(number) for number in numbers]

    def from_first(self, message: bytes) -> bytes:
        """The first worker's `message`."""
        return message

    def advance(self) -> None:
        """Show that this worker is getting on, as each call that waits for the others does."""

    def unhurried(self) -> AbstractContextManager[None]:
        """Within the block, this worker may keep the others waiting for as long as it lives."""
        return contextlib.nullcontext()


ALONE = Workers()
