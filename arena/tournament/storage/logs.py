"""`logs/`: what each entrant's processes wrote to standard error, up to a limit."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from touchline.arena.tournament.storage.folder import LOGS
from touchline.envs.core.support.files import MEGABYTE

MAX_LOG_BYTES = MEGABYTE
_FULL = f"\n[This log has reached its limit of {MAX_LOG_BYTES:,} bytes.]\n".encode()


def log_name(entrant: str) -> str:
    """Its path in the folder. The digest keeps apart names that differ only in other letters."""
    letters = "_".join(re.findall(r"[A-Za-z0-9]+", entrant))[-60:] or "agent"
    return f"{LOGS}/{letters}-{hashlib.sha256(entrant.encode()).hexdigest()[:6]}.txt"


class Logs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, error_output: Mapping[str, bytes]) -> None:
        for entrant, content in error_output.items():
            if content:
                (path := self._folder / log_name(entrant)).parent.mkdir(exist_ok=True)
                with path.open("ab") as log:
                    if (room := MAX_LOG_BYTES - len(_FULL) - log.tell()) >= 0:
                        log.write(content if len(content) <= room else content[:room] + _FULL)
