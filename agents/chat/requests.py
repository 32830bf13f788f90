"""Several slow calls under way at once."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from typing import TypeVar

Task = TypeVar("Task")


def in_order(
    work: Callable[[Task], object], tasks: Sequence[Task], at_once: int
) -> Generator[Task, None, None]:
    """Yields each task once it is done, in the order given, up to the first that raises.

    No task starts after a failure, or once the generator is closed. Those under way are not waited
    for: their threads are daemons, as a `ThreadPoolExecutor` would hold up Ctrl-C until they end.
    """
    if at_once == 1:
        for task in tasks:
            work(task)
            yield task
        return
    jobs = [(task, Future[object]()) for task in tasks]
    waiting = deque(jobs)

    def serve() -> None:
        while True:
            try:
                task, outcome = waiting.popleft()
            except IndexError:
                return
            try:
                outcome.set_result(work(task))
            except BaseException as failure:
                waiting.clear()
                outcome.set_exception(failure)

    try:
        for _ in range(min(at_once, len(jobs))):
            threading.Thread(target=serve, name="touchline-chat", daemon=True).start()
        for task, outcome in jobs:
            outcome.result()
            yield task
    finally:
        waiting.clear()
