"""What is remembered of the games: whole numbers, so their order cannot matter, and few of them."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.scores import seat_scores
from touchline.arena.statistics.results import PairingResults
from touchline.arena.tournament.schedule import Chunk, Schedule
from touchline.arena.tournament.storage.outcome import Fault, Outcome
from touchline.envs.core.game import AnyGame

_PARTS = 60
"""Of a point, so that up to six sides share it exactly."""
_BITS = 9
"""Hold one side's parts from the six games of a deal. A deal's outcome is these side by side."""


def scores_by_winners(game: AnyGame) -> NDArray[np.float64]:
    """(sets of winners, seats)."""
    sides, winners = game.config.sides, np.arange(2**game.seats, dtype="i1")
    # Partners win together, so the first seats say which sides won.
    scores = seat_scores(game, (winners % 2**sides).view([("winners", "i1")]))
    return scores[:, np.arange(game.seats) % sides]


def _count(counter: Counter[int], values: NDArray[Any]) -> None:
    distinct, repeats = np.unique(values, return_counts=True)
    counter.update(dict(zip(distinct.tolist(), repeats.tolist(), strict=True)))


class Counts:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule, self._sides = schedule, schedule.game.config.sides
        scores = scores_by_winners(schedule.game)[:, : self._sides]
        self._parts = np.rint(_PARTS * scores).astype(np.int64)
        self._pairings = [Counter[int]() for _ in schedule.plan.pairings]
        self._seats = Counter[int]()
        self.endings = Counter[int]()
        self.decisions = 0
        self.forfeits = Counter[tuple[int, Fault]]()
        """By agent and fault."""
        self.first_forfeits: dict[tuple[int, Fault], tuple[int, str]] = {}
        """The lowest game number of each kind, and its reason."""

    def add(self, chunk: Chunk, outcome: Outcome) -> None:
        rows, places = outcome.rows(), chunk.places(self._schedule.game)
        parts, starts = self._parts[rows["winners"]], np.arange(0, chunk.size, len(chunk.lineup))
        for counter, columns in (
            (self._pairings[chunk.pairing], places[:, : self._sides] % self._sides),
            (self._seats, np.arange(self._sides)),
        ):
            by_deal = np.add.reduceat((parts << _BITS * columns).ravel(), starts * self._sides)
            _count(counter, by_deal)
        _count(self.endings, rows["ending"])
        self.decisions += int(rows["steps"].sum())
        for row, reason in outcome.forfeits().items():
            kind = chunk.lineup[places[row, rows["seat"][row]]], Fault(rows["fault"][row])
            example = chunk.first_game + row, reason
            self.forfeits[kind] += 1
            self.first_forfeits[kind] = min(example, self.first_forfeits.get(kind, example))

    def _results(self, teams: list[tuple[int, ...]], deals: Counter[int]) -> PairingResults:
        outcomes, repeats = np.array(sorted(deals.items()), dtype=np.int64).T
        parts = outcomes[:, None] >> _BITS * np.arange(self._sides) & 2**_BITS - 1
        return PairingResults(tuple(teams), parts / _PARTS, repeats)

    def at(self, pairing: int) -> PairingResults:
        lineup = self._schedule.plan.pairings[pairing]
        teams = [lineup[side :: self._sides] for side in range(self._sides)]
        return self._results(teams, self._pairings[pairing])

    def by_seat(self) -> PairingResults:
        """All deals, with each side of the table in the place of an agent."""
        return self._results([(side,) for side in range(self._sides)], self._seats)
