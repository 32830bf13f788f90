"""The seats that a position names, checked against the table that it is loaded into."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from touchline.envs.core.compiled.jit import State
from touchline.envs.core.compiled.record import RANDOM_SEAT
from touchline.envs.core.position import require

Item = TypeVar("Item")


def seated(state: State, key: str, seat: int) -> int:
    """The `seat` that the position gives under `key`, if the table has it."""
    require(seat < state.seats, f"{key} is no seat at a table of {state.seats}")
    return seat


def per_seat(state: State, key: str, given: Sequence[Item], missing: Item) -> list[Item]:
    """The list under `key`, filled up with `missing` to one entry a seat."""
    require(len(given) <= state.seats, f"{key} has {len(given)} entries for {state.seats} seats")
    return [*given, *[missing] * (int(state.seats) - len(given))]


def starting_seat(state: State, rng: np.random.Generator) -> int:
    """The seat of the option `first_player`, for a position that does not say who began."""
    drawn = state.first_player == RANDOM_SEAT
    return int(rng.integers(state.seats) if drawn else state.first_player)
