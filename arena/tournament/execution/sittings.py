"""Playing a chunk so that no entrant's process sees a deal from two seats.

A deal is played again with the seats rotated, so a process that had two of its seats could
remember one hand while it plays against it. The rotations are played one after another, and each
of an entrant's seats in them has its own process.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.runner import Rows
from touchline.agents.views import Agent
from touchline.arena.tournament.entrants import Entrant
from touchline.arena.tournament.execution.forfeits import Contestant
from touchline.arena.tournament.execution.pool import Pool, Sitting
from touchline.arena.tournament.schedule import Chunk
from touchline.arena.tournament.storage.outcome import Failure, Failures, Fault


class Games:
    """Some games of a chunk. `entrants` has those of its lineup, by their numbers."""

    def __init__(
        self,
        pool: Pool,
        chunk: Chunk,
        entrants: Mapping[int, Entrant],
        forgives_kills: bool,
        rows: slice = slice(None),
    ) -> None:
        self._pool, self._chunk, self._entrants = pool, chunk, entrants
        self._forgives_kills, game = forgives_kills, pool.run.game
        agents: dict[int, Agent | None] = dict.fromkeys(entrants)
        for number, entrant in entrants.items():
            if not entrant.remote:
                agents[number] = entrant.entry.built_in() or entrant.load(game)
        self.runner, self._rows = chunk.dealt(game, agents, rows), rows
        self.failures = Failures()
        self.contestants: list[Contestant] = []

    def play(self) -> None:
        chunk = self._chunk
        self.runner.run()
        if not any(entrant.remote for entrant in self._entrants.values()):
            return
        rotations = np.arange(chunk.stored, chunk.size)[self._rows] % len(chunk.lineup)
        if not any(entrant.may_remember_deals for entrant in self._entrants.values()):
            rotations[:] = 0
        for rotation in np.unique(rotations).tolist():
            self._play_rotation(rotation, rotations == rotation)

    def _seats(self, rotation: int) -> dict[tuple[int, int], NDArray[np.bool_]]:
        """By an entrant's number and its sitting: which seats of which games that process has."""
        seats: dict[tuple[int, int], NDArray[np.bool_]] = {}
        for place, (number, entrant) in enumerate(self._entrants.items()):
            own = self.runner.seating == place
            if entrant.may_remember_deals:
                order, count = own.cumsum(axis=1) - 1, int(own[0].sum())
                seats |= {(number, rotation * count + n): own & (order == n) for n in range(count)}
            elif entrant.remote:
                seats[number, 0] = own
        return seats

    def _contestant(self, number: int, sitting: int) -> Contestant | Failure:
        entrant, pool = self._entrants[number], self._pool
        if entrant.entry.retired is not None:
            return Failure(Fault.RETIRED, entrant.entry.retired)
        start = partial(pool.process, entrant, sitting, self._chunk.global_seed(number) ^ sitting)
        self.contestants.append(
            one := Contestant(pool.run, self.runner, start, self._forgives_kills)
        )
        one.ready()
        return one

    def _play_rotation(self, rotation: int, chosen: NDArray[np.bool_]) -> None:
        runner, seats = self.runner, self._seats(rotation)
        self._pool.reserve({Sitting(self._entrants[n].entry.name, k) for n, k in seats})
        table = [(self._contestant(*sitting), held) for sitting, held in seats.items()]
        rows: Rows = np.flatnonzero(chosen)
        while len(rows):
            over = runner.over[rows]
            ended, rows = rows[over], rows[~over]
            to_act = runner.states["seat"][rows]
            for contestant, held in table:
                if len(ended) and isinstance(contestant, Contestant):
                    places, own = np.nonzero(held[ended])
                    contestant.tell_ends(ended[places], own)
                if len(waiting := rows[held[rows, to_act]]):
                    self._move(contestant, waiting)
            runner.run()

    def _move(self, contestant: Contestant | Failure, rows: Rows) -> None:
        if isinstance(contestant, Failure):
            self.runner.forfeit(rows)
            self.failures |= dict.fromkeys(rows.tolist(), contestant)
        else:
            self.failures |= contestant.move(rows)
