"""The results of one chunk, as they travel and as they are stored."""

import json
import zlib
from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.runner import Runner
from touchline.arena.script import Script, action_dtype
from touchline.arena.text import printable
from touchline.envs.core.game import AnyGame

ROW = np.dtype(
    [
        ("winners", "i1"),  # a bit a seat
        ("ending", "i1"),
        ("fault", "i1"),  # 0, or the `Fault` of a forfeit
        ("seat", "i1"),  # the last to act: in a forfeit, the offender
        ("steps", "<i4"),
        ("scripted", "<i4"),  # how many of the chunk's stored actions are this game's
    ]
)


class Fault(IntEnum):
    """Why an agent lost a game. The numbers are stored."""

    ERROR = 1
    ILLEGAL = 2
    TIMEOUT = 3
    CRASH = 4
    RETIRED = 5
    GARBAGE = 6
    CLOCK = 7


class Failure(NamedTuple):
    fault: Fault
    detail: str

    def __str__(self) -> str:
        return printable(f"{self.fault.name.lower()}: {self.detail}")


Failures = dict[int, Failure]
"""By the game's row in its chunk."""


class Outcome(NamedTuple):
    """Each part is compressed, which also gives it a checksum."""

    games: bytes
    actions: bytes
    reasons: bytes

    @classmethod
    def of(cls, runner: Runner, failures: Failures) -> Self:
        rows, script = np.zeros(runner.size, dtype=ROW), Script.of(runner, built_in=False)
        for name in ("winners", "ending", "seat", "steps"):
            rows[name] = runner.states[name]
        if runner.log:
            rows["scripted"] = script.lengths
        rows["fault"][list(failures)] = [failure.fault for failure in failures.values()]
        reasons = {row: str(failure) for row, failure in sorted(failures.items())}
        return cls._packed(rows.tobytes(), script.actions.tobytes(), reasons)

    @classmethod
    def _packed(cls, games: bytes, actions: bytes, reasons: dict[int, str]) -> Self:
        parts = games, actions, json.dumps(reasons).encode()
        return cls(*(zlib.compress(part, 1) for part in parts))

    def followed_by(self, later: Self) -> Self:
        count = len(self.rows())
        return self._packed(
            zlib.decompress(self.games) + zlib.decompress(later.games),
            zlib.decompress(self.actions) + zlib.decompress(later.actions),
            self.forfeits() | {count + row: why for row, why in later.forfeits().items()},
        )

    def rows(self) -> NDArray[Any]:
        return np.frombuffer(zlib.decompress(self.games), dtype=ROW)

    def script(self, game: AnyGame) -> Script:
        actions = np.frombuffer(zlib.decompress(self.actions), dtype=action_dtype(game))
        return Script(self.rows()["scripted"], actions)

    def forfeits(self) -> dict[int, str]:
        """The reason of each forfeit, by row."""
        return {int(row): why for row, why in json.loads(zlib.decompress(self.reasons)).items()}
