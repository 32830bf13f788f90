"""Compiling in several processes, which hand their results over through the cache on disk."""

import contextlib
import gc
import multiprocessing
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple

from touchline.envs.core.compiled._numba import load_compiler
from touchline.envs.core.compiled.cache import on_compile, shown_by
from touchline.envs.core.compiled.kernel_cache import take_turns_in

_REPORT_SECONDS = 0.2


class Job(NamedTuple):
    """`use` calls some entry points, and so compiles them."""

    name: str
    use: Callable[[], object]


class _NotCompiledError(Exception):
    pass


def _refuse() -> None:
    raise _NotCompiledError


def is_compiled(job: Job) -> bool:
    try:
        with on_compile(_refuse):
            job.use()
    except _NotCompiledError:
        return False
    return True


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    """A forked process need not import anything again, but it is safe only with one thread."""
    return sys.platform == "linux" and threading.active_count() == 1


def _end_with_parent(locks: str) -> None:
    """A parent that is killed outright can neither stop its workers nor tidy up."""
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(locks, ignore_errors=True)
        os._exit(1)


def _work(job: Job, locks: str) -> None:
    threading.Thread(target=_end_with_parent, args=[locks], daemon=True).start()
    take_turns_in(Path(locks))
    gc.disable()  # the process is soon over
    # Whoever uses the entry point next meets the same error, and can report it.
    with contextlib.suppress(Exception, KeyboardInterrupt), shown_by(contextlib.nullcontext):
        job.use()


def compile_side_by_side(jobs: Iterable[Job], workers: int) -> Generator[tuple[int, list[Job]]]:
    """Yields how many jobs are done, and which are under way, a few times a second."""
    waiting, done = list(jobs), 0
    running: dict[Any, Job] = {}
    context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
    if waiting:
        load_compiler()
    locks = tempfile.TemporaryDirectory()
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                process = context.Process(target=_work, args=(waiting[0], locks.name), daemon=True)
                process.start()
                running[process] = waiting.pop(0)
            yield done, list(running.values())
            wait([process.sentinel for process in running], _REPORT_SECONDS)
            running, before = {one: job for one, job in running.items() if one.is_alive()}, running
            done += len(before) - len(running)
    finally:
        for process in running:
            process.kill()
            process.join()
        locks.cleanup()
