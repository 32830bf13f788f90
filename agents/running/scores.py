"""Scores of finished games, and their intervals."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.game import AnyGame

Z_95 = 1.959964


def seat_scores(game: AnyGame, records: NDArray[Any]) -> NDArray[np.float64]:
    """(games, seats): 1 for a win, 0 for a loss, an equal share of a draw or of a shared win."""
    sides = game.config.sides
    won = records["winners"][:, None] >> np.arange(game.seats) & 1
    won[~won.any(axis=1)] = 1
    scores: NDArray[np.float64] = won / won[:, :sides].sum(axis=1, keepdims=True)
    return scores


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
