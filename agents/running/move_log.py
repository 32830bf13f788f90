"""The log of a runner's moves. Histories, datasets and stored games all come from it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.errors import OrderError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.history import History, Recall

_FIRST_LENGTH = 128


class MoveArrays(NamedTuple):
    """A row for each game, or none where no log is kept; and a column for each of its steps."""

    deals: Array  # which of its record's games the row holds
    deal_streams: Array  # the stream that it was dealt from
    lengths: Array  # the moves so far, with an illegal one that forfeited
    actions: Array
    vectors: Array
    built_in: Array  # whether a built-in player made the move

    @classmethod
    def empty(cls, game: AnyGame, size: int, length: int = _FIRST_LENGTH) -> Self:
        return cls(
            np.zeros(size, dtype=np.uint32),
            np.zeros(size, dtype=np.uint64),
            np.zeros(size, dtype=np.int64),
            np.zeros((size, length), dtype=np.uint16),
            np.zeros((size, length, len(game.vector)), dtype=np.float32),
            np.zeros((size, length), dtype=np.bool_),
        )


@dataclass
class MoveLog:
    arrays: MoveArrays
    positions: dict[int, NDArray[Any]] = field(default_factory=dict)
    """By episode key, the start of a game that was not dealt."""
    histories: dict[int, tuple[int, History]] = field(default_factory=dict)
    """By episode key, the last game that was asked for, so that no move is played again twice."""

    def __len__(self) -> int:
        return len(self.arrays.deals)

    def lengthen(self) -> None:
        deals, streams, lengths, *moves = self.arrays
        longer = (np.concatenate([log, np.zeros_like(log)], axis=1) for log in moves)
        self.arrays = MoveArrays(deals, streams, lengths, *longer)

    def part(self, rows: NDArray[np.int64] | slice) -> "MoveLog":
        """Some games' moves, without the room to spare."""
        deals, streams, lengths, *moves = self.arrays
        used = (log[rows, : lengths[rows].max(initial=0)] for log in moves)
        return MoveLog(MoveArrays(deals[rows], streams[rows], lengths[rows], *used), self.positions)

    def recall(self, game: AnyGame, row: int, key: int, states: NDArray[Any]) -> Recall:
        """The history of game `row` when it stood at `states`."""
        deal, steps = int(states["deals"][0]), int(states["steps"][0])
        start = self.positions.get(key)
        start = start if start is not None and start["deals"][0] == deal else None
        first = 0 if start is None else int(start["steps"][0])
        known, history = self.histories.get(key, (None, None))
        if known != deal or history is None or len(history.moves) < steps - first:
            if self.arrays.deals[row] != deal:
                raise OrderError("these views are of a game that is over, and its history is gone")
            if known != deal or history is None:
                history = self._begin(game, row, start)
                self.histories[key] = deal, history
            new = slice(first + len(history.moves), steps)
            vectors, actions = self.arrays.vectors[row, new], self.arrays.actions[row, new]
            history.moves += map(tuple, vectors.tolist()) if game.vector else actions.tolist()
        return Recall(history, steps - first, states)

    def _begin(self, game: AnyGame, row: int, start: NDArray[Any] | None) -> History:
        if start is not None:
            return History(game, start, Command.SETTLE)
        blank = game.new_records(1)
        blank["rng"] = self.arrays.deal_streams[row]
        return History(game, blank, Command.DEAL)
