"""Keeping a second run out of a folder, for only as long as the first one lives."""

import contextlib
import errno
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import filelock

from touchline.envs.core.errors import OptionError

LEASE_SECONDS: float = 30
NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
"""What a file system without locks answers, such as Lustre that is mounted without `flock`."""
Check = Callable[[], None]
"""Raises `OSError` if another run has taken the folder over."""


def _stat(path: Path) -> os.stat_result | None:
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:  # past NFS's cache
        return os.fstat(file.fileno())
    return None


@contextlib.contextmanager
def _leased(path: Path) -> Iterator[Check]:
    """A file that its holder keeps touching. One that is left untouched for long is taken over."""
    lease = filelock.SoftFileLease(
        path, lease_duration=LEASE_SECONDS, heartbeat_interval=LEASE_SECONDS / 15
    )
    found = _stat(path)

    def holder_lives() -> bool:
        now = _stat(path)
        return found is not None and now is not None and now.st_mtime_ns != found.st_mtime_ns

    with lease.acquire(timeout=2 * LEASE_SECONDS, cancel_check=holder_lives):
        own = path.stat()

        def check() -> None:
            if (now := _stat(path)) is None or not os.path.samestat(own, now):
                raise OSError(f"another run took over {str(path.parent)!r} while this one paused")

        yield check


def _acquire(lock_file: Path, held: contextlib.ExitStack) -> Check:
    # filelock's own fallback is a marker that a job killed on another machine leaves for ever.
    lock = filelock.FileLock(lock_file, fallback_to_soft=False, preserve_lock_file=True)
    try:
        held.enter_context(lock.acquire(timeout=0))
    except OSError as failure:
        if failure.errno not in NO_LOCKS:
            raise
        lock_file.touch()
        return held.enter_context(_leased(lock_file.with_name(f"{lock_file.name}.lease")))
    return lambda: None


@contextlib.contextmanager
def locked(lock_file: Path, busy: str, outputs: Sequence[str]) -> Iterator[Check]:
    """Keep other runs out of the lock's folder until the block or the process ends, however.

    The drafts of `outputs`, which are glob patterns, are what a killed run left, and are removed.
    """
    folder = lock_file.parent
    with contextlib.ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            check = _acquire(lock_file, held)
        except filelock.Timeout:
            raise OptionError(f"{busy} in {str(folder)!r} now") from None
        except OSError as failure:
            raise OptionError(f"cannot write to {str(folder)!r}: {failure.strerror}") from None
        for output in map(Path, outputs):
            for draft in (folder / output.parent).glob(f".{output.name}.*.part"):
                draft.unlink()
        yield check
