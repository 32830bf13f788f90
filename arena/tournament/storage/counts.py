"""What is remembered of the games: whole numbers, so their order cannot matter, and few of them."""

from collections import Counter

from touchline.agents.running.scores import ScoreCount
from touchline.arena.statistics.results import PairingResults
from touchline.arena.tournament.schedule import Chunk, Schedule
from touchline.arena.tournament.storage.outcome import Fault, Outcome


class Counts:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule, self._sides = schedule, schedule.game.config.sides
        self._pairings = [ScoreCount(schedule.game) for _ in schedule.plan.pairings]
        self._seats = ScoreCount(schedule.game)
        self.endings = Counter[int]()
        self.decisions = 0
        self.forfeits = Counter[tuple[int, Fault]]()
        """By agent and fault."""
        self.first_forfeits: dict[tuple[int, Fault], tuple[int, str]] = {}
        """The lowest game number of each kind, and its reason."""

    def add(self, chunk: Chunk, outcome: Outcome) -> None:
        rows, places = outcome.rows(), chunk.places(self._schedule.game)
        self._pairings[chunk.pairing].add(rows["winners"], len(chunk.lineup), places)
        self._seats.add(rows["winners"], len(chunk.lineup))
        self.endings.update(rows["ending"].tolist())
        self.decisions += int(rows["steps"].sum())
        for row, reason in outcome.forfeits().items():
            kind = chunk.lineup[places[row, rows["seat"][row]]], Fault(rows["fault"][row])
            example = chunk.first_game + row, reason
            self.forfeits[kind] += 1
            self.first_forfeits[kind] = min(example, self.first_forfeits.get(kind, example))

    def at(self, pairing: int) -> PairingResults:
        lineup = self._schedule.plan.pairings[pairing]
        teams = tuple(lineup[side :: self._sides] for side in range(self._sides))
        return PairingResults(teams, *self._pairings[pairing].outcomes())

    def by_seat(self) -> PairingResults:
        """All deals, with each side of the table in the place of an agent."""
        return PairingResults(tuple((n,) for n in range(self._sides)), *self._seats.outcomes())
