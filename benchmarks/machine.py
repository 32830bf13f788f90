"""The hardware and the versions that a benchmark ran on."""

import contextlib
import platform
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from touchline.envs.core.compiled.side_by_side import usable_cores

_OURS = ("touchline", "numba", "numpy", "pettingzoo")
_PEERS = ("open_spiel", "rlcard", "pgx", "jax", "box2d", "pymunk")


def peak_memory() -> int:
    """The most bytes that this process has had resident."""
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def _processor() -> str:
    with contextlib.suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def describe_machine(peers: bool) -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in _OURS + (_PEERS if peers else ()):
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    system = f"{platform.system()} {platform.machine()}"
    return {
        "processor": _processor(),
        "cores": usable_cores(),
        "system": system,
        "versions": versions,
    }
