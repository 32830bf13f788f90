"""Why an agent forfeits."""

from enum import IntEnum
from typing import NamedTuple

from touchline.arena.text import printable


class Fault(IntEnum):
    """Why an agent lost a game. The numbers are stored."""

    ERROR = 1
    ILLEGAL = 2
    TIMEOUT = 3
    CRASH = 4
    RETIRED = 5


class Failure(NamedTuple):
    fault: Fault
    detail: str

    def __str__(self) -> str:
        return printable(f"{self.fault.name.lower()}: {self.detail}")


Failures = dict[int, Failure]
"""By the game's row in its chunk."""
