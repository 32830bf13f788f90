"""What a start leaves open in a card game: some cards, and as many places for them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from touchline.envs.core.compiled.jit import Record


def open_cards(most: int, *fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """Returns the dtype of `count` `cards` and their `places`, with more NumPy `fields`."""
    shared = [("count", "i2"), ("places", "i2", (most,)), ("cards", "i1", (most,))]
    return np.dtype([*shared, *fields], align=True)


def list_open(opening: Record, dealt: Sequence[tuple[int, int]]) -> None:
    """For Python: fill such a record from each open place and the card that it was dealt."""
    opening["count"] = count = len(dealt)
    opening["places"][:count] = [place for place, _ in dealt]
    opening["cards"][:count] = sorted(card for _, card in dealt)
