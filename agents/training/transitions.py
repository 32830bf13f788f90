"""What came of each seat's decisions, and sums along a seat's own path through a game."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.errors import OptionError

NO_SUCCESSOR = -1


class Outcomes(NamedTuple):
    """What came of some decisions. Each is the latest of its `slot`."""

    slot: NDArray[np.int64]
    """The seat of one game, as `env * game.seats + seat`."""
    reward: NDArray[np.float32]
    """All that the seat was paid until its next decision, or until the end."""
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]

    @classmethod
    def blank(cls, size: int) -> Self:
        return cls(np.zeros(size, np.int64), np.zeros(size, np.float32), *np.zeros((2, size), bool))

    def part(self, rows: slice | NDArray[np.int64]) -> Self:
        return type(self)(
            self.slot[rows], self.reward[rows], self.terminated[rows], self.truncated[rows]
        )


@entry
def _link(slots: Array, ended: Array, latest: Array, successors: Array) -> None:
    for index in range(len(slots) - 1, -1, -1):
        successors[index] = NO_SUCCESSOR if ended[index] else latest[slots[index]]
        latest[slots[index]] = index


@entry
def _sum_back(sums: Array, successors: Array, factor: float) -> None:
    for index in range(len(sums) - 1, -1, -1):
        if successors[index] != NO_SUCCESSOR:
            sums[index] += factor * sums[successors[index]]


def successors_of(slots: NDArray[np.int64], ended: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For decisions in the order of play: where the same seat's next in that game is."""
    if slots.min(initial=0) < 0 or slots.shape != ended.shape:
        raise OptionError("each transition needs a slot from 0, and its two flags")
    successors = np.empty(len(slots), np.int64)
    _link(slots, ended, np.full(slots.max(initial=0) + 1, NO_SUCCESSOR), successors)
    return successors


def discounted(terms: ArrayLike, successors: NDArray[np.int64], factor: float) -> NDArray[Any]:
    sums = np.asarray(terms).astype(np.float32)
    if sums.shape != successors.shape:
        raise OptionError(f"the terms must have the shape {successors.shape}, not {sums.shape}")
    _sum_back(sums, successors, float(factor))
    return sums


@dataclasses.dataclass(frozen=True, eq=False)
class Transitions:
    """Decisions, each with what came of it for the seat that made it. All have a row for each."""

    slot: NDArray[np.int64]
    """The seat of one game, as `env * game.seats + seat`."""
    reward: NDArray[np.float32]
    """All that the seat was paid until its next decision, or until the end."""
    terminated: NDArray[np.bool_]
    """Whether the game ended by its rules before the seat's next decision."""
    truncated: NDArray[np.bool_]
    """Whether it was cut short instead."""
    observation: NDArray[Any]
    """The seat's view when it decided."""
    action_mask: NDArray[np.int8]
    """The actions that were legal."""
    next_observation: NDArray[Any]
    """Its view at its next decision, or at the end."""
    next_action_mask: NDArray[np.int8]
    """The actions that are legal then. At the end there are none."""
    action: NDArray[Any]
    """The action that it chose, even if `on_illegal` had another played in its place."""
    extras: dict[str, NDArray[Any]]
    """What else `step` was given with that action."""

    def __len__(self) -> int:
        return len(self.slot)

    def __getitem__(self, rows: Any) -> Self:
        """Some of the rows, by a slice, a mask or an array of indices."""
        extras = {name: array[rows] for name, array in self.extras.items()}
        return type(self)(**{name: getattr(self, name)[rows] for name in _ARRAYS}, extras=extras)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """One after another. `discounted` needs every step in its order, with no reset between."""
        if not parts:
            raise OptionError("there are no transitions to concatenate")
        arrays = {name: np.concatenate([getattr(one, name) for one in parts]) for name in _ARRAYS}
        extras = {k: np.concatenate([part.extras[k] for part in parts]) for k in parts[0].extras}
        return cls(**arrays, extras=extras)

    @property
    def ended(self) -> NDArray[np.bool_]:
        """Whether it was terminated or truncated."""
        return self.terminated | self.truncated

    @cached_property
    def _successors(self) -> NDArray[np.int64]:
        return successors_of(self.slot, self.ended)

    def discounted(self, terms: ArrayLike, factor: float) -> NDArray[np.float32]:
        """Sum along each seat's own decisions, up to the end of its game or of these rows.

        With the rewards and gamma, that gives returns. With the TD errors and gamma times lambda,
        it gives generalized advantages (GAE). With `ended` and 1, it tells which rows' games have
        ended.

        Args:
            terms: A number for each row.
            factor: What each later decision of the seat multiplies a term by.
        """
        return discounted(terms, self._successors, factor)


_ARRAYS = [field.name for field in dataclasses.fields(Transitions) if field.name != "extras"]
