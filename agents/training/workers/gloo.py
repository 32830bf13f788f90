"""Workers that meet through `torch.distributed`."""

import contextlib
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed
from torch.distributed import Store  # type: ignore[attr-defined]

from touchline.agents.training.workers import watchdog
from touchline.agents.training.workers.protocol import Workers
from touchline.agents.training.workers.watchdog import Watchdog

_NEVER = timedelta(days=20)
"""Gloo's own time limit cannot tell a hang from an evaluation, so the watchdog sees to that."""


@contextlib.contextmanager
def _threads_that_never_preempt() -> Iterator[None]:
    """The threads that start within the block wait for their turn when they wake.

    Otherwise gloo's listener interrupts the thread that holds its lock, and spins for a whole time
    slice. With a worker on every core, that makes each exchange take 4 ms instead of half a one.
    """
    with contextlib.ExitStack() as stack:
        if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
            with contextlib.suppress(OSError):  # a sandbox may forbid it
                os.sched_setscheduler(0, os.SCHED_BATCH, usual := os.sched_param(0))
                stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, usual)
        yield


class GlooWorkers(Workers):
    def __init__(self, store: Store, rank: int, count: int, dog: Watchdog) -> None:
        self.rank, self.count, self._dog = rank, count, dog
        self._work: Any = None

        def all_are_here() -> bool:
            if not (here := store.check([f"here/{other}" for other in range(count)])):
                time.sleep(watchdog.BEAT_SECONDS)
            return here

        try:
            store.set(f"here/{rank}", "")
            dog.wait_until(all_are_here)  # gloo would not notice a worker that dies as it starts
            limit = timedelta(seconds=watchdog.HANG_SECONDS)
            with _threads_that_never_preempt():
                self._group: Any = distributed.ProcessGroupGloo(store, rank, count, limit)
        except RuntimeError as broken:
            raise dog.explained(broken) from None
        dog.have_met()

    def _finish(self, work: Any) -> None:
        def is_done() -> bool:
            with contextlib.suppress(RuntimeError):  # raised again below, unless it is the time
                work.wait(timedelta(seconds=watchdog.BEAT_SECONDS))
            return bool(work.is_completed())

        self._work = work
        self._dog.wait_until(is_done)
        try:
            work.wait()
        except RuntimeError as broken:
            raise self._dog.explained(broken) from None
        self._dog.have_met()

    def _sum(self, tensor: Tensor) -> Tensor:
        options: Any = distributed.AllreduceOptions()
        options.timeout = _NEVER
        self._finish(self._group.allreduce([tensor], options))
        return tensor

    def _broadcast(self, tensor: Tensor) -> Tensor:
        options: Any = distributed.BroadcastOptions()
        options.rootRank, options.timeout = 0, _NEVER
        self._finish(self._group.broadcast([tensor], options))
        return tensor

    def average(self, tensors: Iterable[Tensor]) -> None:
        _exchange(tensors, lambda flat: self._sum(flat).div_(self.count))

    def copy_first(self, tensors: Iterable[Tensor]) -> None:
        _exchange(tensors, self._broadcast)

    def total(self, *numbers: float) -> list[float]:
        return self._sum(torch.tensor([*map(float, numbers)], dtype=torch.float64)).tolist()

    def from_first(self, message: bytes) -> bytes:
        size = int(self._broadcast(torch.tensor([len(message)])))
        buffer = bytearray(message if self.rank == 0 else size)
        self._broadcast(torch.frombuffer(buffer, dtype=torch.uint8))
        return bytes(buffer)

    def advance(self) -> None:
        self._dog.advance()

    def unhurried(self) -> AbstractContextManager[None]:
        return self._dog.unhurried()

    def close(self) -> None:
        """Freeing a group waits for its work, which may never end, so a thread holds on to it."""
        if self._work is not None and not self._work.is_completed():
            threading.Thread(target=_outlast, args=[self._work, self._group], daemon=True).start()
        del self._group


def _outlast(work: Any, group: Any) -> None:
    while not work.is_completed():
        time.sleep(watchdog.HANG_SECONDS)


@torch.no_grad()
def _exchange(tensors: Iterable[Tensor], exchange: Callable[[Tensor], Tensor]) -> None:
    """All tensors of one type travel together, as each message costs a round trip."""
    by_type = defaultdict[torch.dtype, list[Tensor]](list)
    for tensor in tensors:
        by_type[tensor.dtype].append(tensor)
    for group in by_type.values():
        flat = exchange(torch.cat([tensor.flatten().cpu() for tensor in group]))
        sizes = [tensor.numel() for tensor in group]
        for tensor, part in zip(group, torch.split(flat, sizes), strict=True):
            tensor.copy_(part.view(tensor.shape))


@contextlib.contextmanager
def joined(
    store: Store,
    rank: int,
    count: int,
    ended: Callable[[], str | None] = lambda: None,
    connecting: Callable[[], AbstractContextManager[None]] = contextlib.nullcontext,
    linger: float = 0,
) -> Iterator[Workers]:
    """Meet the others at `store`. After a failure, it gives them `linger` seconds to hear of it."""
    dog = Watchdog(store, rank, count, ended)
    with contextlib.ExitStack() as stack:
        try:
            with dog.watching():
                with connecting():
                    workers = GlooWorkers(store, rank, count, dog)
                stack.callback(workers.close)
                yield workers
        except BaseException as failure:
            dog.report(failure)
            time.sleep(linger)
            raise
