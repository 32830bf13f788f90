"""How much memory this process may use."""

import contextlib
import functools
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_PROCESS = Path("/proc/self")
_LIMIT_FILES = {"cgroup2": "memory.max", "cgroup": "memory.limit_in_bytes"}


def _lines(name: str) -> list[str]:
    try:
        return (_PROCESS / name).read_text(errors="surrogateescape").splitlines()
    except OSError:  # only Linux has them
        return []


def _unescaped(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), path)


def _own_groups() -> dict[str, PurePosixPath]:
    """The control group that governs this process's memory, by the type of its file system."""
    groups = {}
    for line in _lines("cgroup"):
        _, controllers, group = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(group)
    return groups


def _limit_files() -> Iterator[Path]:
    """Of its own group and of each above it: a scheduler limits the job, and not each task."""
    groups = _own_groups()
    for line in _lines("mountinfo"):
        mount, _, source = line.partition(" - ")
        kind, (root, folder) = source.partition(" ")[0], map(_unescaped, mount.split(" ")[3:5])
        if kind in groups and groups[kind].is_relative_to(root):
            group = groups[kind].relative_to(root)  # a container mounts only its own branch
            yield from (Path(folder, one, _LIMIT_FILES[kind]) for one in (group, *group.parents))


@functools.cache
def memory_limit() -> int:
    """In bytes: the machine's memory, or less in a container or a scheduler's job."""
    import psutil

    limits = [int(psutil.virtual_memory().total)]
    for path in _limit_files():
        with contextlib.suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(path.read_text()))
    return min(limits)
