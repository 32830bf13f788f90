"""A plan cut into chunks: the games that are played together, and stored together.

The cut depends on the plan alone. An agent's answers may depend on the shape of a batch in their
last bits, so this is what keeps results the same on any workers. Neither the cut nor the deals
depend on how many games or pairings there are, so a tournament can grow.
"""

import bisect
import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.rotation import Rotation
from touchline.agents.running.runner import Runner
from touchline.agents.views import Agent
from touchline.arena.tournament.plan import MAX_GAMES, Legacy, TournamentPlan
from touchline.envs.core.compiled import rng
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import Purpose, first_seed, luck

_SMALLEST_CHUNK = 16
_GROWTH = 8
"""A chunk is an eighth of the games before it. The sequential test looks after each."""
_PAIRINGS_A_STEP = 4
"""Later pairings have larger chunks, as the earlier ones give the workers enough to share."""
_LEGACY_LOOKS, _LEGACY_CHUNKS = 16, 32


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
    serial: int = 0
    """Numbers the first game for the agents' luck. Unlike `first_game`, growth leaves it alone."""
    counts_luck: bool = False
    stored: int = 0
    """How many of its games were played before the tournament grew. The rest are `dealt`."""

    def global_seed(self, agent: int) -> int:
        """For the generators of Python, NumPy and torch, before an agent is made."""
        first = self.serial + self.stored
        return int(luck(self.seed, range(first, first + 1), 1, f"agent {agent}")[0, 0])

    def dealt(
        self, game: AnyGame, agents: Mapping[int, Agent | None], rows: slice = slice(None)
    ) -> Runner:
        new = range(self.stored, self.size)[rows]
        return super().dealt(game, agents, slice(new.start, new.stop))

    def _luck(self, seats: int) -> NDArray[np.uint64]:
        if not self.counts_luck:
            return luck(self.seed, range(self.serial, self.serial + self.size), seats)
        return np.arange(self.size, dtype=np.uint64) + np.uint64(
            first_seed(self.seed) + self.serial
        )

    def _orders(self, game: AnyGame) -> NDArray[np.int64]:
        orders = _partners_together(len(self.lineup), game.config.sides)
        draws = rng.streams_of(self.seeds()[:: len(self.lineup)], Purpose.SEATING)
        return orders.take((draws % np.uint64(len(orders))).astype(np.int64), axis=0)


@dataclass(frozen=True)
class _Cut:
    """Where chunks start: at `starts`, and from the last of those on every `size` games."""

    starts: tuple[int, ...]
    size: int

    def start(self, number: int) -> int:
        listed = min(number, len(self.starts) - 1)
        return self.starts[listed] + (number - listed) * self.size

    def number(self, game: int) -> int:
        listed = bisect.bisect(self.starts, game) - 1
        return listed + (game - self.starts[listed]) // self.size


def _whole_deals(games: int, rotations: int) -> int:
    return max(1, games // rotations) * rotations


@functools.cache
def _growing_cut(scale: int, most: int, rotations: int) -> _Cut:
    starts = [0]
    while (size := scale * max(_SMALLEST_CHUNK, starts[-1] // _GROWTH)) < most:
        starts.append(starts[-1] + _whole_deals(size, rotations))
    return _Cut(tuple(starts), _whole_deals(most, rotations))


class Schedule:
    """Game `g` of pairing `p` has the number `p * plan.games + g`."""

    def __init__(self, plan: TournamentPlan, game: AnyGame) -> None:
        self.plan, self.game, self._legacy = plan, game.with_c_math(plan.c_math), plan.legacy
        self.rotations = game.seats if plan.mixed_partners else game.config.sides
        if {len(lineup) for lineup in plan.pairings} != {self.rotations}:
            raise OptionError(f"the tournament's pairings do not fit {game.seats} seats")
        self._cuts = [self._cut(pairing) for pairing in range(len(plan.pairings))]

    def _limits(self, pairing: int) -> tuple[int, bool]:
        """The most games in a chunk, and whether compiled players make all the moves."""
        entries = [self.plan.agents[agent] for agent in self.plan.pairings[pairing]]
        return min(entry.lot for entry in entries), all(entry.compiled for entry in entries)

    def _cut(self, pairing: int) -> _Cut:
        most, is_quick = self._limits(pairing)
        scale = 1 if self.plan.stop_early else most if is_quick else 1 + pairing // _PAIRINGS_A_STEP
        return _growing_cut(min(scale, most), most, self.rotations)

    def _legacy_size(self, pairing: int, legacy: Legacy) -> int:
        size, is_quick = self._limits(pairing)
        if self.plan.stop_early:
            size = min(size, max(_SMALLEST_CHUNK, legacy.games // _LEGACY_LOOKS))
        elif not is_quick:
            size = min(size, max(_SMALLEST_CHUNK, legacy.games * legacy.tables // _LEGACY_CHUNKS))
        return _whole_deals(size, self.rotations)

    def _legacy_part(self, pairing: int) -> tuple[int, int, int]:
        """The pairing's games from an earlier format, which come first; their chunks and size."""
        if self._legacy is None or pairing >= self._legacy.tables:
            return 0, 0, 0
        size = self._legacy_size(pairing, self._legacy)
        return self._legacy.games, -(-self._legacy.games // size), size

    def _number(self, pairing: int, game: int) -> int:
        old_games, old_chunks, old_size = self._legacy_part(pairing)
        if game < old_games:
            return game // old_size
        return old_chunks + self._cuts[pairing].number(game - old_games)

    def chunk_count(self, pairing: int) -> int:
        return self._number(pairing, self.plan.games - 1) + 1

    def chunk(self, pairing: int, number: int) -> Chunk:
        old_games, old_chunks, old_size = self._legacy_part(pairing)
        if number < old_chunks:
            start, end = number * old_size, min((number + 1) * old_size, old_games)
            serial = pairing * old_games + start
            deal = pairing * -(-old_games // self.rotations) + start // self.rotations
        else:
            start, end = (self._cuts[pairing].start(number - old_chunks + n) for n in (0, 1))
            # Each pairing has room for the most games, past all those of an earlier format.
            room = (pairing + (self._legacy.tables if self._legacy else 0)) * MAX_GAMES
            serial, deal = room + start, room + start // self.rotations
            start, end = old_games + start, old_games + end
        return Chunk(
            pairing=pairing,
            number=number,
            lineup=self.plan.pairings[pairing],
            size=min(end, self.plan.games) - start,
            first_game=pairing * self.plan.games + start,
            first_deal=deal,
            serial=serial,
            seed=self.plan.seed,
            counts_luck=number < old_chunks,
        )

    def chunk_of(self, game_number: int) -> Chunk:
        pairing, game = divmod(game_number, self.plan.games)
        return self.chunk(pairing, self._number(pairing, game))
