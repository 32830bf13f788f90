"""The scale of a plot."""

import itertools
import math


class Axis:
    """A scale with round ticks; called with a value, it gives its place in per cent."""

    def __init__(self, low: float, high: float, least_step: float, most_ticks: int) -> None:
        for step in (least_step * 10**power * k for power in itertools.count() for k in (1, 2, 5)):
            first = math.floor(low / step)
            last = max(first + 1, math.ceil(high / step))
            if last - first < most_ticks:
                self.ticks = [step * k for k in range(first, last + 1)]
                return

    def __call__(self, value: float) -> str:
        return f"{100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2f}%"
