"""Scores of finished games, and their intervals."""

import functools
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.game import AnyGame, read_only

Z_95 = 1.959964
_PARTS = 60
"""Of a point, so that up to six sides share it exactly."""
_BITS = 9
"""Hold one side's parts from the six games of a deal. A deal's outcome is these side by side."""


@functools.cache
def _shares(seats: int, sides: int) -> NDArray[np.float64]:
    """(sets of winners, seats). Partners win together, so the first seats say which sides won."""
    won = np.arange(2**seats)[:, None] >> np.arange(seats) % sides & 1
    won[~won.any(axis=1)] = 1
    return read_only(won / won[:, :sides].sum(axis=1, keepdims=True))


def scores_by_winners(game: AnyGame) -> NDArray[np.float64]:
    """(sets of winners, seats): 1 for a win, 0 for a loss, and equal shares of any other result."""
    return _shares(game.seats, game.config.sides)


def seat_scores(game: AnyGame, records: NDArray[Any]) -> NDArray[np.float64]:
    """(games, seats)."""
    return scores_by_winners(game).take(records["winners"], axis=0)


@dataclass
class Tally:
    """A mean score, where the games of one deal count as one sample. Its size never grows."""

    points: float = 0.0
    games: float = 0
    deals: int = 0
    _points_squared: float = 0.0
    _points_by_games: float = 0.0
    _games_squared: float = 0.0

    def add(
        self,
        points: NDArray[np.float64],
        games: NDArray[Any],
        repeats: NDArray[np.int64] | None = None,
    ) -> None:
        """The points won and the games played in each of some deals, which may have `repeats`."""
        repeats = np.ones(len(games), dtype=np.int64) if repeats is None else repeats
        self.points += float(repeats @ points)
        self.games += (repeats @ games).item()
        self.deals += int(repeats.sum())
        self._points_squared += float(repeats @ (points * points))
        self._points_by_games += float(repeats @ (points * games))
        self._games_squared += float(repeats @ (games * games))

    @property
    def score(self) -> float:
        return self.points / self.games

    def interval(self) -> tuple[float, float]:
        """The 95% Agresti-Coull interval: about two deals won and two lost are added first."""
        size, added = self.games / self.deals, Z_95**2 / 2
        games = self.games + 2 * added * size
        centre = (self.points + added * size) / games
        squares = self._points_squared - 2 * centre * self._points_by_games
        squares += centre**2 * self._games_squared + added * size**2 * (
            centre**2 + (1 - centre) ** 2
        )
        half = Z_95 * math.sqrt(squares) / games
        return max(0.0, centre - half), min(1.0, centre + half)


class ScoreCount:
    """How many deals came out each way: whole numbers, so that their order cannot matter."""

    def __init__(self, game: AnyGame) -> None:
        self._sides, self._deals = game.config.sides, Counter[int]()
        self._parts = np.rint(_PARTS * scores_by_winners(game)[:, : self._sides]).astype(np.int64)

    def add(
        self, winners: NDArray[Any], games_a_deal: int, places: NDArray[np.int64] | None = None
    ) -> None:
        """Count games from the start of a deal: by seat, or by each seat's place in a lineup."""
        sides = self._sides
        columns = np.arange(sides) if places is None else places[:, :sides] % sides
        packed = (self._parts.take(winners, axis=0) << _BITS * columns).ravel()
        by_deal = np.add.reduceat(packed, np.arange(0, len(packed), games_a_deal * sides))
        self._deals.update(by_deal.tolist())

    def outcomes(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """(outcomes, sides): the points of each side in a deal; and how many deals came out so."""
        outcomes, repeats = np.array(sorted(self._deals.items()), dtype=np.int64).T
        parts = outcomes[:, None] >> _BITS * np.arange(self._sides) & 2**_BITS - 1
        return parts / _PARTS, repeats

    def tally(self, place: int) -> Tally:
        (points, repeats), tally = self.outcomes(), Tally()
        games = np.rint(points.sum(axis=1)).astype(np.int64)
        tally.add(points[:, place % self._sides], games, repeats)
        return tally
