"""Drills: short tasks of a game, which the option `start` names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Drill:
    """A named start, which a game lists in its `drills`.

    Args:
        summary: One sentence that says what is to be done.
        positions: Given the game with its options, returns the positions to start from.
        seat: The seat whose task it is, unless all have the same. A learner takes that seat.
    """

    summary: str
    positions: Callable[[Any], Sequence[Mapping[str, Any]]]
    seat: int | None = None
