"""The threads that share out work on many games, and those that step a batch."""

import itertools
import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cached_property
from typing import Any

import numpy as np

from touchline.envs.core.compiled import batch_step
from touchline.envs.core.compiled.cache import bound

# Idle turns before a thread goes to sleep: a few tenths of a millisecond.
_PATIENCE = 10_000
_steps: dict[tuple[Any, ...], Callable[..., None]] = {}
"""By the buffers' types. Binding takes milliseconds, and a search makes many batches."""


class Threads:
    """The calling thread and `threads - 1` helpers, which are made anew after a fork.

    numba's own `parallel=True` would kill forked children under OpenMP.
    """

    def __init__(self, threads: int) -> None:
        self._threads, self._process = threads, 0
        self._pool: ThreadPoolExecutor | None = None
        self._futures: dict[int, Future[None]] = {}

    def _helpers(self) -> ThreadPoolExecutor:
        if self._pool is None or self._process != os.getpid():
            self._pool = ThreadPoolExecutor(self._threads - 1, thread_name_prefix="touchline")
            self._process, self._futures = os.getpid(), {}
        return self._pool

    def map(self, work: Callable[[int, int], Any], size: int, least: int = 256) -> list[Any]:
        """Share `range(size)` out in calls of `work(start, stop)`, of `least` games or more."""
        lanes = min(self._threads, size // least)
        if lanes < 2:
            return [work(0, size)]
        first, *others = itertools.pairwise(size * lane // lanes for lane in range(lanes + 1))
        futures = [self._helpers().submit(work, *run) for run in others]
        try:
            return [work(*first), *(future.result() for future in futures)]
        finally:
            wait(futures)

    def close(self) -> None:
        if self._pool is not None and self._process == os.getpid():
            self._pool.shutdown()
        self._pool = None


ONE_THREAD = Threads(1)


class ThreadPool(Threads):
    """The caller takes over the share of a helper that is late, so a step never waits for one."""

    def __init__(
        self, step: Callable[..., None], buffers: batch_step.Buffers, threads: int
    ) -> None:
        super().__init__(threads)
        self._driver, self._buffers = step, buffers
        self._counters = np.zeros(batch_step.CLAIMED + threads * batch_step.SPACING, dtype=np.int64)

    @cached_property
    def _step(self) -> Callable[..., None]:
        kinds = ((one.dtype, one.flags.num) for one in self._buffers if isinstance(one, np.ndarray))
        if (key := (self._driver, *kinds)) not in _steps:
            _steps[key] = bound(self._driver, self._buffers, self._counters, 0, 0, 0)
        return _steps[key]

    def step(self) -> None:
        if self._threads == 1:
            self._step(self._buffers, self._counters, 0, 1, 1)
            return
        self._wake_helpers()
        try:
            self._step(self._buffers, self._counters, 0, self._threads, _PATIENCE)
        except KeyboardInterrupt:
            self._wait()
            raise
        self._wait()

    def _wake_helpers(self) -> None:
        pool = self._helpers()
        for lane in range(1, self._threads):
            if lane not in self._futures or self._futures[lane].done():
                work = (self._buffers, self._counters, lane, self._threads, _PATIENCE)
                self._futures[lane] = pool.submit(self._step, *work)

    def _wait(self) -> None:
        """Sleep while a helper that the system has put aside finishes its chunk."""
        chunks = self._counters.item(batch_step.ROUND) * self._threads * batch_step.CHUNKS_A_LANE
        while self._counters.item(batch_step.FINISHED) < chunks:
            for future in self._futures.values():
                if future.done():
                    future.result()
            time.sleep(1e-5)
