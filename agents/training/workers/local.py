"""Workers on this machine: fresh interpreters that listen on loopback and end with their parent."""

import contextlib
import ctypes
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

import cloudpickle
import psutil
from torch.distributed import FileStore  # type: ignore[attr-defined]

from touchline.agents.training.workers.gloo import joined
from touchline.agents.training.workers.protocol import Workers
from touchline.envs.core.errors import OptionError, TouchlineError

Job = Callable[[Workers, Callable[[], bool]], object]
"""What each further worker runs. Its second argument says whether it was asked to stop."""

# A terminal's signals reach every worker, and are for the first to act on.
_START = f"""
import signal, sys
for name in {{"SIGINT", "SIGHUP", "SIGBREAK"}} & set(dir(signal)):
    signal.signal(getattr(signal, name), signal.SIG_IGN)
asked = []
signal.signal(signal.SIGTERM, lambda *_: asked.append(True))
folder, rank, count, *sys.path[:] = sys.argv[1:]
from {__name__} import serve
serve(folder, int(rank), int(count), lambda: bool(asked))
"""
_INTERFACE = "GLOO_SOCKET_IFNAME"
_PARENT_DEATH_SIGNAL = 1
_LAST_SECONDS = 10


@contextlib.contextmanager
def _on_loopback() -> Iterator[None]:
    """Without an interface, gloo would listen at the address of the host's name."""
    interfaces = psutil.net_if_addrs().items()
    names = [name for name, own in interfaces if any(a.address == "127.0.0.1" for a in own)]
    if not names:
        raise OptionError("workers need a loopback interface that is up; use 1 worker")
    before, os.environ[_INTERFACE] = os.environ.get(_INTERFACE), names[0]
    try:
        yield
    finally:
        del os.environ[_INTERFACE]
        os.environ.update({} if before is None else {_INTERFACE: before})


@contextlib.contextmanager
def local_workers(count: int, job: Job) -> Iterator[Workers]:
    """This process is the first of `count`, and the others run `job`."""
    try:
        packed = cloudpickle.dumps(job)
    except (pickle.PicklingError, TypeError) as failure:
        raise OptionError(f"cannot send the game and your classes to workers: {failure}") from None
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="touchline-workers-"))
        Path(folder, "job").write_bytes(packed)
        processes = {}
        for rank in range(1, count):
            command = [sys.executable, "-P", "-c", _START, folder, rank, count, *sys.path]
            process = subprocess.Popen([*map(str, command)], stdin=subprocess.PIPE, stdout=2)
            processes[rank] = stack.enter_context(process)
            stack.callback(_kill, process)

        def ended() -> str | None:
            for rank, process in processes.items():
                if (status := process.poll()) is not None:
                    how = f"exit status {status}" if status >= 0 else f"signal {-status}"
                    return f"worker {rank} died with {how}"
            return None

        yield stack.enter_context(joined(_store(folder), 0, count, ended, _on_loopback))


def _store(folder: str) -> FileStore:
    return FileStore(str(Path(folder, "store")), -1)


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """With whatever an agent has started in it."""
    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            for descendant in psutil.Process(process.pid).children(recursive=True):
                descendant.kill()
    process.kill()


def _end_with_parent() -> None:
    if sys.platform == "linux":  # this works even while the process hangs or is stopped
        ctypes.CDLL(None).prctl(_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def follow() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def serve(folder: str, rank: int, count: int, stop: Callable[[], bool]) -> None:
    """A further worker's life. It leaves its end to the first, to whom an exit is a death."""
    _end_with_parent()
    cause = None
    try:
        with joined(_store(folder), rank, count, connecting=_on_loopback) as workers:
            with workers.unhurried():
                job: Job = pickle.loads(Path(folder, "job").read_bytes())
            try:
                job(workers, stop)
            except Exception as failure:
                if not isinstance(failure, TouchlineError):
                    traceback.print_exc()
                raise
    except Exception as failure:
        cause = failure
    sys.stdout.flush()
    time.sleep(_LAST_SECONDS)
    if cause is not None and rank == 1:  # the first worker is in no state to say it
        print(f"touchline: {cause}", file=sys.stderr, flush=True)
    os._exit(1)
