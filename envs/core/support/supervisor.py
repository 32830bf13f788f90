"""A small process between a child and its owner. When either ends, it kills all beneath it.

Neither of those two can do that: the owner may be killed, and the child may hang in compiled code.
It is run as a script, and imports nothing of Touchline so that it stays small.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from typing import NoReturn

import psutil

_PARENT_DEATH_SIGNAL, _CHILD_SUBREAPER = 1, 36
_POLL_SECONDS = 0.2
_SWEEPS = 100
_CANNOT_RUN = 126


def die_with_parent() -> None:
    if sys.platform == "linux":  # this works even while compiled code holds the GIL
        ctypes.CDLL(None).prctl(_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def adopt_orphans() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_CHILD_SUBREAPER, 1)


def kill_descendants(pid: int) -> None:
    """Sweeps until none is left, since one may start another just before it is killed."""
    for _ in range(_SWEEPS):
        killed = False
        with contextlib.suppress(psutil.Error):
            for process in psutil.Process(pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    if process.status() != psutil.STATUS_ZOMBIE:
                        process.kill()
                        killed = True
        if not killed:
            return
        time.sleep(0.005)


def leave(status: int = 0) -> NoReturn:
    """End this process at once, with all that it has started."""
    kill_descendants(os.getpid())
    os._exit(status)


def outlive(child: int) -> int:
    """Wait for a child's exit status, and kill all that is left beneath this process."""
    while (ended := os.wait())[0] != child:  # the others are orphans that it has adopted
        pass
    kill_descendants(os.getpid())
    return os.waitstatus_to_exitcode(ended[1])


def _wait_for_the_end_of(owner: int) -> None:
    if sys.platform == "win32":  # where a process keeps the number of its dead parent
        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(owner).wait()
    else:
        while os.getppid() == owner:
            time.sleep(_POLL_SECONDS)


def _follow(owner: int) -> None:
    _wait_for_the_end_of(owner)
    kill_descendants(os.getpid())


def _supervise_on_windows(child: "subprocess.Popen[bytes]") -> None:
    leave(ctypes.c_int32(child.wait()).value)  # a status is read unsigned, and given signed


def _supervise_on_posix(child: "subprocess.Popen[bytes]", owner: int) -> None:
    import resource

    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: kill_descendants(os.getpid()))
    status = outlive(child.pid)
    if os.getppid() != owner:
        os.killpg(os.getpid(), signal.SIGKILL)  # only Linux lets it adopt orphans
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)


def supervise(owner: int, command: list[str]) -> None:
    """Run `command` on this process's pipes, and end in the way that it ends."""
    adopt_orphans()
    try:
        child = subprocess.Popen(command, stdin=0, stdout=1)
    except OSError as failure:
        print(f"cannot run {command[0]}: {failure.strerror}", file=sys.stderr)
        sys.exit(_CANNOT_RUN)
    threading.Thread(target=_follow, args=[owner], daemon=True).start()
    if sys.platform == "win32":
        _supervise_on_windows(child)
    else:
        _supervise_on_posix(child, owner)


if __name__ == "__main__":
    supervise(int(sys.argv[1]), sys.argv[2:])
