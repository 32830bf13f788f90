"""How often each move is played, and how those who play it fare."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.scores import seat_scores
from touchline.arena.analysis.estimates import Estimate, difference, mean, share
from touchline.arena.decisions import NO_ACTION, Decisions
from touchline.envs.core.game import AnyGame

MAX_SAMPLES = 1000
"""Beyond this many, deals are pooled, which keeps memory flat and the samples independent."""
MIN_DEALS = 10
"""A link needs a move to be played in this many deals, and passed over in as many."""
_QUARTERS = (-1, -0.5, 0, 0.5, 1)


def move_names(game: AnyGame) -> tuple[str, ...]:
    """With continuous actions, a move is a quarter of one component's range."""
    ranges = [
        f"{low:g} to {high:g}".replace("-", "−") for low, high in itertools.pairwise(_QUARTERS)
    ]
    return tuple(f"{name} {part}" for name in game.vector for part in ranges) or game.action_names


def _legal_and_played(
    game: AnyGame, decisions: Decisions
) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
    """(decisions, moves), and a row of move numbers for each decision."""
    if game.vector:
        first_moves = (len(_QUARTERS) - 1) * np.arange(len(game.vector))
        legal = np.ones((len(decisions.actions), len(move_names(game))), dtype=bool)
        return legal, first_moves + np.digitize(decisions.actions, _QUARTERS[1:-1])
    words = np.ascontiguousarray(decisions.states["legal"]).view(np.uint8)
    legal = np.unpackbits(words, axis=1, count=game.actions.total, bitorder="little").view(bool)
    return legal, decisions.actions[:, None].astype(np.int64)


class MoveCounts:
    """For each sample of deals and each move: the decisions, and the scores of who made them."""

    def __init__(self, game: AnyGame, deals: int) -> None:
        self.game = game
        self.numbers = {name: number for number, name in enumerate(move_names(game))}
        self.games = np.zeros(min(deals, MAX_SAMPLES))
        counts = np.zeros((4, len(self.games), len(self.numbers)))
        self.legal, self.legal_points, self.played, self.played_points = counts

    def add(self, decisions: Decisions, deals: NDArray[np.int64]) -> None:
        samples = deals % len(self.games)
        np.add.at(self.games, samples, 1)
        legal, played = _legal_and_played(self.game, decisions)
        points = seat_scores(self.game, decisions.ends)[decisions.games, decisions.states["seat"]]
        first_cells = samples[decisions.games] * len(self.numbers)
        rows, moves = np.nonzero(legal)
        self._count(self.legal, self.legal_points, first_cells[rows] + moves, points[rows])
        was_read = ~np.isnan(decisions.actions) if self.game.vector else played != NO_ACTION
        rows, places = np.nonzero(np.take_along_axis(legal, played, axis=1) & was_read)
        cells = first_cells[rows] + played[rows, places]
        self._count(self.played, self.played_points, cells, points[rows])

    @staticmethod
    def _count(counts: Any, sums: Any, cells: NDArray[Any], points: NDArray[Any]) -> None:
        np.add.at(counts.reshape(-1), cells, 1.0)
        np.add.at(sums.reshape(-1), cells, points)

    def ever_legal(self) -> list[str]:
        return list(itertools.compress(self.numbers, self.legal.sum(axis=0) > 0))

    def figures(self, name: str) -> dict[str, Estimate | None]:
        """A move that these options do not have was never legal."""
        counts = self.legal, self.legal_points, self.played, self.played_points
        legal, legal_points, played, points = (
            array[:, self.numbers[name]] if name in self.numbers else np.zeros_like(self.games)
            for array in counts
        )
        link = difference(share(points, played), share(legal_points - points, legal - played))
        return {
            "per_game": mean(played, self.games),
            "when_legal": share(played, legal),
            "link": link if link is not None and link.deals >= MIN_DEALS else None,
        }
