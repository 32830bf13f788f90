"""Where jobs run: in this process, in local processes, or on a Dask cluster."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import Any

from touchline.arena.tournament.execution.child import Child
from touchline.arena.tournament.execution.pool import end_processes
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.extras import require_extra
from touchline.envs.core.support.processes import DiedError

MAX_WORKERS = 4096
ATTEMPTS = 3
"""At a job whose workers die."""
_CONNECT_SECONDS = 15


class InProcess(Executor):
    """Runs each job as it is submitted."""

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        future = Future[Any]()
        future.set_result(job(*arguments, **named))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        end_processes()


class LocalProcesses(Executor):
    """Unlike a `ProcessPoolExecutor`, it replaces a worker that dies, and leaves no orphan."""

    def __init__(self, workers: int) -> None:
        self._threads = ThreadPoolExecutor(workers)
        self._children: dict[int, Child] = {}
        self._lock, self._closed = threading.Lock(), False

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        return self._threads.submit(self._run, job, *arguments, **named)

    def _child(self) -> Child:
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise BrokenExecutor("the workers were shut down")
            if thread not in self._children or not self._children[thread].kill.alive:
                self._children[thread] = Child()
            return self._children[thread]

    def _run(self, job: Callable[..., Any], *arguments: Any) -> Any:
        for _ in range(ATTEMPTS):
            try:
                return self._child().call(job, *arguments)
            except DiedError as end:
                cause = str(end)
        raise BrokenExecutor(f"{ATTEMPTS} workers died on the same games, the last with {cause}")

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Jobs that are still running are of no use any more, and are killed."""
        with self._lock:
            self._closed = True
        for child in self._children.values():
            child.kill()
        self._threads.shutdown(wait, cancel_futures=True)


@contextlib.contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """The scheduler at `address` as an executor, and the threads that its workers have now."""
    if not address.strip():  # Dask would start a cluster of its own
        raise OptionError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    require_extra("cluster", "--scheduler", "distributed")
    from distributed import Client

    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as failure:
        raise OptionError(f"cannot reach the scheduler {quoted(address)}: {failure}") from None
    with client:
        yield client.get_executor(pure=False), sum(client.nthreads().values())
