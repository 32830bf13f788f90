"""Which lots count, and which are still to play.

A table's lots are counted in their own order, whenever they arrive, so that the sequential test
stops it at the same game in every run. Lots past that point may be stored, and never count.
"""

import itertools
from collections.abc import Iterator

from touchline.arena.statistics.sequential import decided
from touchline.arena.tournament.schedule import Lot, Schedule
from touchline.arena.tournament.storage.counts import Counts
from touchline.arena.tournament.storage.outcome import Outcome
from touchline.arena.tournament.storage.store import Store


class Ledger:
    def __init__(self, schedule: Schedule, store: Store) -> None:
        self.schedule, self.store, self.counts = schedule, store, Counts(schedule)
        tables = range(len(schedule.plan.tables))
        self._counted = [0 for _ in tables]
        self._open = set(tables)
        self.stopped: set[int] = set()
        """The tables that the sequential test ended."""
        self.games = 0
        self.most_games = len(tables) * schedule.plan.games
        for table in tables:
            self.catch_up(table)

    @property
    def finished(self) -> bool:
        return not self._open

    def catch_up(self, table: int) -> None:
        """Count the table's stored lots, up to the first that is missing."""
        plan = self.schedule.plan
        while table in self._open and self.store.holds(table, self._counted[table]):
            lot = self.schedule.lot(table, self._counted[table])
            self.counts.add(lot, self.store.get(lot))
            self._counted[table] += 1
            self.games += lot.size
            left = (table + 1) * plan.games - lot.first_game - lot.size
            if not left:
                self._open.remove(table)
            elif plan.stop_early and decided(self.counts.at(table)):
                self._open.remove(table)
                self.stopped.add(table)
                self.most_games -= left

    def missing(self) -> Iterator[Lot]:
        """The tables take turns, so that few lots are under way at one that stops early."""
        for number in itertools.count():
            tables = [t for t in sorted(self._open) if number < self.schedule.lots_at(t)]
            if not tables:
                return
            for table in tables:
                if table in self._open and not self.store.holds(table, number):
                    yield self.schedule.lot(table, number)

    def counted(self) -> Iterator[tuple[Lot, Outcome]]:
        for table, lots in enumerate(self._counted):
            for number in range(lots):
                lot = self.schedule.lot(table, number)
                yield lot, self.store.get(lot)
