"""Who sits where in matches and tournaments: each deal is replayed with the seats rotated."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.runner import Runner
from touchline.agents.running.scores import ScoreCount, Tally, seat_scores
from touchline.agents.views import Agent
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import first_seed, luck


@dataclass(frozen=True)
class Rotation:
    """`size` consecutive games, from the start of a deal.

    `lineup` has an agent's number for each seat or side, and moves on one seat with each game.
    Deal `d` is the game of `reset(seed=first_seed(seed) + d)`.
    """

    lineup: tuple[int, ...]
    size: int
    seed: int
    first_game: int = 0
    first_deal: int = 0

    def seeds(self) -> NDArray[np.uint64]:
        deals = self.first_deal + np.arange(self.size) // len(self.lineup)
        return (first_seed(self.seed) + deals).astype(np.uint64)

    def _luck(self, seats: int) -> NDArray[np.uint64]:
        return luck(self.seed, range(self.first_game, self.first_game + self.size), seats)

    def _orders(self, game: AnyGame) -> NDArray[np.int64]:
        """For each deal, the lineup's places in their order round the table."""
        return np.tile(np.arange(len(self.lineup)), (-(-self.size // len(self.lineup)), 1))

    def places(self, game: AnyGame) -> NDArray[np.int64]:
        """(games, seats): the place in the lineup of each seat's agent."""
        turned = (np.arange(game.seats) - np.arange(len(self.lineup))[:, None]) % len(self.lineup)
        return self._orders(game).take(turned, axis=1).reshape(-1, game.seats)[: self.size]

    def dealt(
        self, game: AnyGame, agents: Mapping[int, Agent | None], rows: slice = slice(None)
    ) -> Runner:
        """The games, or some, ready to run. The runner numbers the agents in the order given."""
        numbers = np.array([list(agents).index(agent) for agent in self.lineup])
        seating, deals = numbers[self.places(game)[rows]], self.seeds()[rows]
        return Runner.dealt(game, [*agents.values()], seating, deals, self._luck(game.seats)[rows])


class Attempts:
    """In a drill that is one seat's task: each place's score in its games in that seat."""

    def __init__(self, game: AnyGame) -> None:
        self.seat = game.drill.seat if game.drill else None
        self.tallies = defaultdict[int, Tally](Tally)

    def add(self, chunk: Rotation, runner: Runner) -> None:
        if self.seat is not None:
            places = chunk.places(runner.game)[:, self.seat]
            scores = seat_scores(runner.game, runner.states)[:, self.seat]
            for place in np.unique(places).tolist():
                own = scores[places == place]
                self.tallies[place].add(own, np.ones(len(own), np.int64))


def play_deals(
    game: AnyGame,
    agents: Sequence[Agent],
    lineup: Sequence[int],
    games: int,
    seed: int,
    deals_at_once: int,
    progress: Callable[[int], object] | None = None,
    watch: Callable[[Rotation, Runner], object] | None = None,
    keep_moves: bool = False,
) -> ScoreCount:
    """The scores by place in the lineup. `watch` gets each chunk of games once it is played."""
    count, numbered = ScoreCount(game), dict(enumerate(agents))
    size = deals_at_once * len(lineup)
    places = Rotation(tuple(lineup), size, seed).places(game)  # the same in every chunk
    for first in range(0, games, size):
        chunk = Rotation(tuple(lineup), min(size, games - first), seed, first, first // len(lineup))
        runner = chunk.dealt(game, numbered)
        if keep_moves:
            runner.keep_moves()
        runner.run()
        count.add(runner.states["winners"], len(lineup), places[: chunk.size])
        if watch is not None:
            watch(chunk, runner)
        if progress is not None:
            progress(chunk.size)
    return count
