"""The learner's actions that were outside the mask: counted, and pointed out once."""

import warnings

import numpy as np
from numpy.typing import NDArray

WARN_AT = 30
"""More than the checkers of Gymnasium and SB3 play, so that they pass without a warning."""
_ADVICE = (
    "The learner is choosing illegal actions, and a random legal one is played in place of each; "
    'info["illegal_actions"] counts them. Choose among the actions in info["action_mask"], as in '
    'env.action_space.sample(info["action_mask"]), or use sb3-contrib\'s MaskablePPO and its '
    'evaluate_policy. To play on without this warning, make the env with on_illegal="random".'
)


class IllegalActions:
    """For each slot, whether its `last` action was illegal, and the `count` in its episode."""

    def __init__(self, size: int, warn: bool) -> None:
        self.last, self.count = np.zeros(size, dtype=bool), np.zeros(size, dtype=np.int64)
        self._until_warning = WARN_AT if warn else 0

    def clear(self, rows: NDArray[np.int64]) -> None:
        self.last[rows], self.count[rows] = False, 0

    def note(self, rows: NDArray[np.int64], places: NDArray[np.int64]) -> None:
        """These slots have acted, and those at some `places` among them illegally."""
        self.last[rows] = False
        if len(places):
            self._warn_in_time(len(places))
            self.last[rows[places]] = True
            self.count[rows[places]] += 1

    def note_one(self, row: int, illegal: bool) -> None:
        if illegal:
            self._warn_in_time(1)
            self.count[row] += 1
        self.last[row] = illegal

    def _warn_in_time(self, number: int) -> None:
        left, self._until_warning = self._until_warning, self._until_warning - number
        if 0 < left <= number:
            warnings.warn(_ADVICE, stacklevel=1)  # from one place, so many envs show it once
