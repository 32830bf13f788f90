"""The games of a match or an evaluation: each deal is replayed with the seats rotated."""

from collections.abc import Iterator, Sequence

import numpy as np

from touchline.agents.running.runner import Runner
from touchline.agents.running.scores import Tally, seat_scores
from touchline.agents.views import Agent
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import first_seed, luck


class Rotation:
    """`lineup` has an agent's number for each seat or side, and moves on one seat with each game.

    Deal `d` is the game of `reset(seed=first_seed(seed) + d)`.
    """

    def __init__(
        self, game: AnyGame, agents: Sequence[Agent], lineup: Sequence[int], seed: int
    ) -> None:
        self.game, self.lineup, self.seed = game, np.array(lineup), seed
        self.agents = tuple(agents)  # a kernel trusts `lineup` to index them
        self.tallies = [Tally() for _ in agents]

    def dealt(self, first: int, end: int) -> Runner:
        numbers, rotations = np.arange(first, end), len(self.lineup)
        seating = self.lineup[(np.arange(self.game.seats) - numbers[:, None]) % rotations]
        deals = (first_seed(self.seed) + numbers // rotations).astype(np.uint64)
        seeds = luck(self.seed, range(first, end), self.game.seats)
        return Runner.dealt(self.game, self.agents, seating, deals, seeds)

    def play(self, games: int, deals_at_once: int, keep_moves: bool = False) -> Iterator[Runner]:
        """Each chunk of games, once it is played and scored. The first keeps its `log`."""
        size = deals_at_once * len(self.lineup)
        for first in range(0, games, size):
            runner = self.dealt(first, min(games, first + size))
            runner.log = None if first else []
            if keep_moves:
                runner.keep_histories()
            runner.run()
            scores = seat_scores(self.game, runner.arrays.states)
            rows = np.arange(len(scores))
            deals = rows // len(self.lineup)
            for number, tally in enumerate(self.tallies):
                own = scores[rows, (runner.arrays.seating == number).argmax(axis=1)]
                tally.add(np.bincount(deals, own).astype(np.float64), np.bincount(deals))
            yield runner
