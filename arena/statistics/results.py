"""One pairing's results, as every statistic reads them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class PairingResults(NamedTuple):
    """The ways in which the pairing's deals came out, a row each. A deal is one sample."""

    teams: tuple[tuple[int, ...], ...]
    """The agents of each side."""
    points: NDArray[np.float64]
    """(outcomes, sides): what each side won in the deal's games, which are worth 1 each."""
    repeats: NDArray[np.int64]
    """How many deals came out so."""

    @property
    def games(self) -> NDArray[np.int64]:
        return np.asarray(np.rint(self.points.sum(axis=1)), dtype=np.int64)

    def points_of(self, agent: int) -> NDArray[np.float64]:
        """The agent's points, as the mean over its sides where it has several."""
        sides = [side for side, team in enumerate(self.teams) if agent in team]
        return np.asarray(self.points[:, sides].mean(axis=1))

    def agents(self) -> list[int]:
        return sorted({agent for team in self.teams for agent in team})

    def rivals(self) -> list[tuple[int, int]]:
        """The pairs of agents that play on different sides, the lower number first."""
        partners = {(one, other) for team in self.teams for one in team for other in team}
        agents = self.agents()
        return [(a, b) for a in agents for b in agents if a < b and (a, b) not in partners]
