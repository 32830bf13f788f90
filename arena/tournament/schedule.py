"""A plan cut into chunks: the games that are played together, and stored together.

The cut depends on the plan alone. An agent's answers may depend on the shape of a batch in their
last bits, so this is what keeps results the same on any workers.
"""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.rotation import Rotation
from touchline.arena.tournament.lineups import Lineup
from touchline.arena.tournament.plan import TournamentPlan
from touchline.envs.core.compiled import rng
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import Purpose, first_seed, luck

_LOOKS_PER_PAIRING = 16
"""Of the sequential test, which looks after each chunk."""
_CHUNKS_TO_SHARE = 32
"""Even a small tournament of slow agents has about so many, for the workers to share."""
_SMALLEST_CHUNK = 16


@functools.cache
def _partners_together(places: int, sides: int) -> NDArray[np.int64]:
    """Each order round the table that keeps partners together."""
    orders = [
        order
        for order in itertools.permutations(range(places))
        if all(order[k] % sides == order[k % sides] % sides for k in range(places))
    ]
    return np.array(orders, dtype=np.int64)


@dataclass(frozen=True)
class Chunk(Rotation):
    """Consecutive games in one pairing. Each deal draws its own order round the table."""

    pairing: int = 0
    number: int = 0
    counts_luck: bool = False

    def global_seed(self, agent: int) -> int:
        """For the generators of Python, NumPy and torch, before an agent is made."""
        first = range(self.first_game, self.first_game + 1)
        return int(luck(self.seed, first, 1, f"agent {agent}")[0, 0])

    def _luck(self, seats: int) -> NDArray[np.uint64]:
        if not self.counts_luck:
            return super()._luck(seats)
        return np.arange(self.size, dtype=np.uint64) + np.uint64(
            first_seed(self.seed) + self.first_game
        )

    def _orders(self, game: AnyGame) -> NDArray[np.int64]:
        orders = _partners_together(len(self.lineup), game.config.sides)
        draws = rng.streams_of(self.seeds()[:: len(self.lineup)], Purpose.SEATING)
        return orders.take((draws % np.uint64(len(orders))).astype(np.int64), axis=0)


class Schedule:
    """Game `g` of pairing `p` has the number `p * plan.games + g`."""

    def __init__(self, plan: TournamentPlan, game: AnyGame) -> None:
        self.plan, self.game = plan, game.with_c_math(plan.c_math)
        self.rotations = game.seats if plan.mixed_partners else game.config.sides
        if {len(lineup) for lineup in plan.pairings} != {self.rotations}:
            raise OptionError(f"the tournament's pairings do not fit {game.seats} seats")
        self._sizes = [self._chunk_size(lineup) for lineup in plan.pairings]

    def _chunk_size(self, lineup: Lineup) -> int:
        entries = [self.plan.agents[agent] for agent in lineup]
        size = min(entry.lot for entry in entries)
        if self.plan.stop_early:
            size = min(size, max(_SMALLEST_CHUNK, self.plan.games // _LOOKS_PER_PAIRING))
        elif not all(entry.compiled for entry in entries):
            games = self.plan.games * len(self.plan.pairings)
            size = min(size, max(_SMALLEST_CHUNK, games // _CHUNKS_TO_SHARE))
        return max(1, size // self.rotations) * self.rotations

    def chunk_count(self, pairing: int) -> int:
        return -(-self.plan.games // self._sizes[pairing])

    def chunk(self, pairing: int, number: int) -> Chunk:
        games, start = self.plan.games, number * self._sizes[pairing]
        return Chunk(
            pairing=pairing,
            number=number,
            lineup=self.plan.pairings[pairing],
            size=min(self._sizes[pairing], games - start),
            first_game=pairing * games + start,
            first_deal=pairing * -(-games // self.rotations) + start // self.rotations,
            seed=self.plan.seed,
            counts_luck=self.plan.counts_luck,
        )

    def chunk_of(self, game_number: int) -> Chunk:
        pairing, index = divmod(game_number, self.plan.games)
        return self.chunk(pairing, index // self._sizes[pairing])
