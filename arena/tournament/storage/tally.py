"""Which chunks count, and which are still to play.

A pairing's chunks are counted in their own order, whenever they arrive, so that the sequential test
stops it at the same game in every run. Chunks past that point may be stored, and never count.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from touchline.arena.statistics.sequential import Verdicts, verdicts
from touchline.arena.tournament.schedule import Chunk, Schedule
from touchline.arena.tournament.storage.counts import Counts
from touchline.arena.tournament.storage.outcome import Outcome
from touchline.arena.tournament.storage.store import Store

_BLOCK = 6
"""So many agents meet each rival in a row, so that a worker can keep their processes meanwhile."""


class ChunkTally:
    def __init__(self, schedule: Schedule, store: Store) -> None:
        self.schedule, self.store, self.counts = schedule, store, Counts(schedule)
        pairings = range(len(schedule.plan.pairings))
        self._counted = [0 for _ in pairings]
        self._open = set(pairings)
        self.stopped: set[int] = set()
        """The pairings that the sequential test ended."""
        self.games = 0
        self.most_games = len(pairings) * schedule.plan.games
        for pairing in pairings:
            self.catch_up(pairing)

    @property
    def finished(self) -> bool:
        return not self._open

    def catch_up(self, pairing: int) -> None:
        """Count the pairing's stored chunks, up to the first that is missing."""
        plan = self.schedule.plan
        while pairing in self._open:
            chunk = self.schedule.chunk(pairing, self._counted[pairing])
            if self.store.count(chunk) < chunk.size:
                return
            self.counts.add(chunk, self.store.get(chunk))
            self._counted[pairing] += 1
            self.games += chunk.size
            left = (pairing + 1) * plan.games - chunk.first_game - chunk.size
            if not left:
                self._open.remove(pairing)
            elif plan.stop_early and None not in self.verdicts(pairing).values():
                self._open.remove(pairing)
                self.stopped.add(pairing)
                self.most_games -= left

    def verdicts(self, pairing: int) -> Verdicts:
        plan = self.schedule.plan
        return verdicts(self.counts.at(pairing), plan.margin, one_sided=plan.challengers > 0)

    def missing(self) -> Iterator[Chunk]:
        """The pairings take turns, so that few chunks are under way at one that stops early."""
        lineups = self.schedule.plan.pairings
        order = sorted(self._open, key=lambda p: (min(lineups[p]) // _BLOCK, max(lineups[p]), p))
        for number in itertools.count():
            pairings = [
                p for p in order if p in self._open and number < self.schedule.chunk_count(p)
            ]
            if not pairings:
                return
            for pairing in pairings:
                if pairing in self._open and number >= self._counted[pairing]:
                    chunk = self.schedule.chunk(pairing, number)
                    if (stored := self.store.count(chunk)) < chunk.size:
                        yield replace(chunk, stored=stored)

    def counted(self) -> Iterator[tuple[Chunk, Outcome]]:
        for pairing, chunks in enumerate(self._counted):
            for number in range(chunks):
                chunk = self.schedule.chunk(pairing, number)
                yield chunk, self.store.get(chunk)
