"""A learner's seats in many games, with other agents in the rest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.runner import Rows, Runner
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError, PositionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import luck_of_each
from touchline.envs.core.thread_pool import ONE_THREAD, Threads

_LEARNER = 0
_MOST_REDEALS = 100


class LearnerSeats:
    """Games that each wait for the learner or are over. Its opponents move in between, in bulk.

    The learner's `seat` moves one to the left with every game, unless it is fixed, and
    `with_partners` it has that seat's whole side. Each game draws one of the `opponents` for all
    its other seats, where `None` is the learner itself. A row depends on its own seed alone.

    In a drill that is one seat's task, the learner has that seat. From a position, it has the
    first decision.
    """

    def __init__(
        self,
        game: AnyGame,
        size: int,
        opponents: Sequence[Agent | None],
        seat: int | None = None,
        with_partners: bool = False,
        threads: Threads = ONE_THREAD,
    ) -> None:
        if not opponents:
            raise OptionError("the list of opponents is empty")
        self.game, self.size, self.everyone = game, size, np.arange(size)
        others = [agent for agent in opponents if agent is not None]
        self.runner = Runner(game, [None, *others], size, threads)
        is_other = np.array([agent is not None for agent in opponents])
        self._pool = np.where(is_other, is_other.cumsum(), _LEARNER)
        self._bounds: NDArray[np.float64] | None = None
        """Where each place's part of the draws from 0 to 1 ends, unless all are alike."""
        self._met = np.zeros(size, dtype=np.int64)
        """The place in the pool that each game drew."""
        self._fixed = game.drill.seat if seat is None and game.drill else seat
        self._opens = self._fixed is None and game.config.start is not None and not game.drill
        apart, seats = game.config.sides if with_partners else game.seats, np.arange(game.seats)
        self._own = (seats - seats[:, None]) % apart == 0
        """For each `seat` that the learner may have, all the seats that it then plays."""
        self._turns = np.zeros(size, dtype=np.uint64)
        self.seat, self.returns = np.zeros(size, dtype=np.int64), np.zeros(size)

    def seed(self, rows: Any, seeds: Any) -> None:
        if len(rows):
            seeds = np.asarray(seeds, dtype=np.uint64)
            self.runner.seed(seeds, luck_of_each(seeds, self.game.seats), rows)
            self._turns[rows] = seeds % np.uint64(self.game.seats)

    def give_place(self, place: int, agent: Agent | None) -> None:
        """Give a place in the pool to another agent. Games under way keep their opponent."""
        if agent is None:
            self._pool[place] = _LEARNER
            return
        needed = {_LEARNER, *np.delete(self._pool, place), *np.unique(self.runner.seating)}
        self._pool[place] = free = min(set(range(len(needed) + 1)) - needed)
        agents = {number: self.runner.agents[number] for number in needed} | {free: agent}
        self.runner.set_agents([agents.get(number) for number in range(max(agents) + 1)])

    def _seating(self, rows: Rows) -> NDArray[np.int64]:
        turns, self._turns[rows] = self._turns[rows], self._turns[rows] + np.uint64(1)
        self.seat[rows] = turns % np.uint64(self.game.seats) if self._fixed is None else self._fixed
        own = self._own.take(self.seat[rows], axis=0)
        if len(self._pool) == 1:  # a draw would take a twentieth of a step
            return np.where(own, _LEARNER, self._pool[0])
        seeds = self.runner.draw_seeds(rows, self.seat[rows])
        if self._bounds is None:
            self._met[rows] = seeds % np.uint64(len(self._pool))
        else:
            self._met[rows] = self._bounds[:-1].searchsorted(seeds / 2**64, side="right")
        return np.where(own, _LEARNER, self._pool[self._met[rows]][:, None])

    def start(self, rows: Rows, positions: Mapping[int, NDArray[Any]]) -> None:
        """New games, played up to the learner's first decision. Some have loaded `positions`."""
        self.returns[rows], runner = 0, self.runner
        for row, position in positions.items():
            self._turns[row] = position["seat"][0]
        for _ in range(_MOST_REDEALS):
            runner.deal(rows, np.full(1, _LEARNER) if self._opens else self._seating(rows))
            for row, position in positions.items():
                runner.start_at(row, position)
            runner.run()
            if self._opens:  # only the deal shows whose decision comes first
                self._turns[rows] = runner.states["seat"][rows]
                runner.reseat(rows, self._seating(rows))
            over = runner.over
            if any(over[row] for row in positions):
                raise PositionError("the game ends before the learner's first decision")
            rows, positions = rows[over[rows]], {}
            if not len(rows):
                return
        raise OptionError("games end before the learner's first decision; is max_steps too low?")

    def go_on(self, rows: slice) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Play the queued actions and the opponents' moves; gives what `seat` and all were paid."""
        self.runner.run()
        rewards = self.runner.take_rewards(rows)
        own = rewards[self.everyone[: len(rewards)], self.seat[rows]]
        self.returns[rows] += own
        return own, rewards
