"""The logged moves of finished games, and the one way to play them again."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.answers import checked_actions
from touchline.agents.running.runner import Rows, Runner
from touchline.envs.core.game import AnyGame


def action_dtype(game: AnyGame) -> np.dtype[Any]:
    return np.dtype(("<f4", (len(game.vector),)) if game.vector else "<u2")


class Script(NamedTuple):
    lengths: NDArray[Any]
    """How many of the actions belong to each game."""
    actions: NDArray[Any]
    """Game after game."""

    @classmethod
    def of(cls, runner: Runner, rows: slice = slice(None), built_in: bool = True) -> Self:
        """From the runner's log. The `built_in` players' moves also follow from their seeds."""
        log = runner.log.part(rows).arrays
        kept = np.arange(log.actions.shape[1]) < log.lengths[:, None]
        if not built_in:
            kept &= ~log.built_in
        return cls(kept.sum(axis=1), (log.vectors if runner.game.vector else log.actions)[kept])

    def of_game(self, row: int) -> "Script":
        start = int(self.lengths[:row].sum())
        return Script(self.lengths[row : row + 1], self.actions[start : start + self.lengths[row]])

    def play(self, runner: Runner) -> Iterator[Rows]:
        """Move for the caller's seats of a runner that has these games' deals, to their ends.

        Before each round of moves it yields the rows that are to make one. A game that goes on past
        its last action was given up, and is forfeited again.
        """
        starts = np.cumsum(self.lengths) - self.lengths
        if len(self.actions):  # they may come from a file
            checked_actions(runner.game, self.actions, len(self.actions))
        runner.run()
        for step in itertools.count():
            if not len(rows := (~runner.over).nonzero()[0]):
                return
            yield rows
            moving = rows[self.lengths[rows] > step]
            runner.forfeit(rows)
            runner.queue(moving, self.actions[starts[moving] + step])
            runner.run()
