"""Timing workloads in turn, so that a noisy machine slows all of them alike."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Rates = dict[str, list[float]]
"""For each unit, the workload's own first, how many a second in each round."""


class Key(NamedTuple):
    """What was measured."""

    subject: str
    work: str
    size: int = 1
    threads: int = 1

    def __str__(self) -> str:
        size = f" of {self.size:,}" if self.size > 1 or self.work == "batch" else ""
        return self.work + size + (f", {self.threads} threads" if self.threads > 1 else "")


@dataclass(frozen=True)
class Workload:
    key: Key
    run: Callable[[], int]
    """Does a few milliseconds' work, and returns how many of `unit` it did."""
    unit: str = "decisions"
    totals: Callable[[], Mapping[str, int]] = dict
    """Running totals of further units, read while the clock is stopped."""


def spread(values: Sequence[float]) -> dict[str, float]:
    return {"median": statistics.median(values), "low": min(values), "high": max(values)}


def ratio_text(ratios: Sequence[float]) -> str:
    return "{median:.1f}× ({low:.1f} to {high:.1f})".format(**spread(ratios))


def run_for(run: Callable[[], int], seconds: float) -> tuple[int, float]:
    """Repeat `run` for at least `seconds`; returns the work done and the time taken."""
    done, start = 0, time.perf_counter()
    while True:
        done += run()
        if (elapsed := time.perf_counter() - start) >= seconds:
            return done, elapsed


def _rates(workload: Workload, seconds: float) -> dict[str, float]:
    run_for(workload.run, seconds / 4)  # fills the caches, and lets new threads find their cores
    before = dict(workload.totals())
    done, elapsed = run_for(workload.run, seconds)
    further = {unit: total - before[unit] for unit, total in workload.totals().items()}
    return {unit: count / elapsed for unit, count in {workload.unit: done, **further}.items()}


def measure(
    workloads: Sequence[Workload], rounds: int, seconds: float, progress: Callable[[int], object]
) -> dict[Key, Rates]:
    """Run each workload for `seconds` of wall-clock time, all in turn, `rounds` times over."""
    measurements: dict[Key, Rates] = {workload.key: {} for workload in workloads}
    for _ in range(rounds):
        for workload in workloads:
            for unit, rate in _rates(workload, seconds).items():
                measurements[workload.key].setdefault(unit, []).append(rate)
            progress(1)
    return measurements
