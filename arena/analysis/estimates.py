"""Means, shares and their differences, with 95% intervals that take a deal as one sample."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.scores import Tally

Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A figure, and what it would be without each deal in turn, which is the jackknife."""

    value: float
    left_out: NDArray[np.float64]
    deals: int
    """How many deals bear on it."""
    unseen: float
    """The variance that one more deal, off by 1, would add: no sample proves a certainty."""
    bounds: Interval
    known_interval: Interval | None = None

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference of two figures from the same deals, whose shared luck cancels."""
        return Estimate(
            self.value - other.value,
            self.left_out - other.left_out,
            min(self.deals, other.deals),
            self.unseen + other.unseen,
            (self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]),
        )

    def interval(self) -> Interval | None:
        from scipy.special import stdtrit  # slow to load

        if self.known_interval is not None or self.deals < 2:
            return self.known_interval
        variance = (len(self.left_out) - 1) * float(self.left_out.var()) + self.unseen
        half = float(stdtrit(self.deals - 1, 0.975)) * math.sqrt(variance)
        return max(self.bounds[0], self.value - half), min(self.bounds[1], self.value + half)

    def as_json(self) -> dict[str, float | None]:
        low, high = self.interval() or (None, None)
        figures = {"value": self.value, "low": low, "high": high}
        return {key: None if x is None else float(f"{x:.6g}") for key, x in figures.items()}


def _ratio(
    sums: NDArray[Any], counts: NDArray[Any], highest: float, interval: Interval | None
) -> Estimate:
    value, deals = float(sums.sum() / counts.sum()), int(np.count_nonzero(counts))
    others = counts.sum() - counts
    left_out = np.divide(sums.sum() - sums, others, out=np.full(len(sums), value), where=others > 0)
    return Estimate(value, left_out, deals, 1 / deals**2, (0, highest), interval)


def mean(sums: NDArray[Any], counts: NDArray[Any]) -> Estimate:
    """The mean of numbers from 0 up, given the sum and the count in each deal."""
    return _ratio(sums, counts, math.inf, None)


def share(sums: NDArray[Any], counts: NDArray[Any]) -> Estimate | None:
    """Likewise for numbers from 0 to 1, if there are any. Its interval is that of a match."""
    if not counts.any():
        return None
    tally = Tally()
    tally.add(sums[counts > 0].astype(np.float64), counts[counts > 0])
    return _ratio(sums, counts, 1, tally.interval())


def difference(one: Estimate | None, other: Estimate | None) -> Estimate | None:
    return None if one is None or other is None else one - other
