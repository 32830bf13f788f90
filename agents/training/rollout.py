"""The games that the learner plays. Between two steps, each waits for one of its seats."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.abilities import abilities
from touchline.agents.running.answers import actions_of
from touchline.agents.running.drivers import NOBODY
from touchline.agents.running.runner import Runner
from touchline.agents.running.scores import seat_scores
from touchline.agents.training.opponents import Pool
from touchline.agents.views import Agent, look
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.errors import ActionError, OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import take
from touchline.envs.core.thread_pool import ONE_THREAD, Threads

_LEARNER = 0
_MOST_REDEALS = 100


class Transition(NamedTuple):
    """What followed one decision in each game, up to the learner's next."""

    rewards: NDArray[np.float32]
    """A column for each seat."""
    ended: NDArray[np.bool_]
    truncated: NDArray[np.bool_]


class TrainingGames:
    """The learner has all the seats of one side, and of every side where it draws itself.

    `outcome_share` of each reward is for the game's result, and the rest is what the game pays.
    """

    def __init__(
        self,
        game: AnyGame,
        size: int,
        pool: Pool,
        teacher: Agent,
        outcome_share: float = 0.0,
        threads: Threads = ONE_THREAD,
    ) -> None:
        self.game, self.size, self.threads = game, size, threads
        self._teacher, self._outcome_share = teacher, outcome_share
        others = [agent for agent in pool if agent is not None]
        self._runner = Runner(game, [None, *others], size, threads)
        if abilities(teacher).reads_history:
            self._runner.keep_histories()
        self._agents = np.array([*range(1, 1 + len(others))] + [_LEARNER] * pool.count(None))
        self._rows, self._sides = np.arange(size), np.zeros(size, np.int64)
        self._returns = np.zeros(size)
        self.episodes: list[tuple[float, int, bool]] = []
        """Of each game that has ended: one learner's return, its decisions, and if it was cut."""

    def reset(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._runner.seed(*self._rng.integers(2**63, size=(2, self.size), dtype=np.uint64))
        self._deal(self._rows)

    def replace(self, place: int, agent: Agent) -> None:
        """Give a place in the pool to another agent, in the games under way too."""
        self._runner.replace(1 + place, agent)

    def _deal(self, rows: NDArray[np.int64]) -> None:
        runner, sides = self._runner, self.game.config.sides
        for _ in range(_MOST_REDEALS):
            self._sides[rows] = self._rng.integers(sides, size=len(rows))
            own = np.arange(self.game.seats) % sides == self._sides[rows, None]
            opponents = self._rng.choice(self._agents, (len(rows), 1))
            runner.deal(rows, np.where(own, _LEARNER, opponents))
            runner.run()
            runner.arrays.earned[rows] = self._returns[rows] = 0
            if not len(rows := rows[runner.arrays.waiting[rows] == NOBODY]):
                return
        raise OptionError("games end before the learner's first decision; is max_steps too low?")

    @property
    def seats(self) -> NDArray[np.int64]:
        """The seat that is to act in each game."""
        return np.array(self._runner.arrays.states["seat"], np.int64)

    def look(self, place: int = 0) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """The views of the seats `place` to the left of those to act, and the latter's masks."""
        seats = (self.seats + place) % self.game.seats
        return look(self.game, self._runner.arrays.states, seats, self.threads)

    def advice(self) -> NDArray[Any]:
        """What the teacher would do in each game."""
        actions = actions_of(self._teacher, self._runner.views(self._rows))
        for cause in self._runner.illegal(self._rows, actions).values():
            raise ActionError(f"the teacher cannot be imitated: {cause}")
        return actions

    def step(self, actions: NDArray[Any]) -> Transition:
        """Play an action in each game, then the opponents' moves. Games that end start anew."""
        arrays = self._runner.arrays
        self._runner.submit(self._rows, actions)
        self._runner.run()
        rewards = (arrays.earned * (1 - self._outcome_share)).astype(np.float32)
        self._returns += arrays.earned[self._rows, self._sides]
        arrays.earned[:] = 0
        ended, truncated = arrays.waiting == NOBODY, arrays.states["status"] == Status.TRUNCATED
        if len(rows := np.flatnonzero(ended)):
            states, sides = take(arrays.states, rows), self.game.config.sides
            outcomes = (seat_scores(self.game, states) * sides - 1) / (sides - 1)
            rewards[rows] += self._outcome_share * outcomes
            self.episodes += zip(self._returns[rows], states["steps"], truncated[rows], strict=True)
            self._deal(rows)
        return Transition(rewards, ended, truncated)
