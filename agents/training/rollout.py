"""The games that the learner plays. Between two steps, each waits for one of its seats."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.abilities import abilities
from touchline.agents.running.answers import actions_of
from touchline.agents.running.learner_seats import LearnerSeats
from touchline.agents.running.runner import Rows
from touchline.agents.running.scores import seat_scores
from touchline.agents.training.opponents import Pool
from touchline.agents.views import Agent
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.errors import ActionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import take
from touchline.envs.core.thread_pool import ONE_THREAD, Threads

ALL = slice(None)


class Transition(NamedTuple):
    """What followed one decision in each game, up to the learner's next."""

    rewards: NDArray[np.float32]
    """A column for each seat."""
    ended: NDArray[np.bool_]
    truncated: NDArray[np.bool_]


class TrainingGames(LearnerSeats):
    """The learner has all the seats of one side, and of every side where it draws itself.

    `outcome_share` of each reward is for the game's result, and the rest is what the game pays.
    Each `part` of the games can be stepped on its own, while a device works on another.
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
        super().__init__(game, size, pool, with_partners=True, threads=threads)
        self.threads, self._teacher, self._outcome_share = threads, teacher, outcome_share
        if abilities(teacher).reads_history:
            self.runner.keep_moves()
        self.episodes: list[tuple[float, int, bool]] = []
        """Of each game that has ended: one learner's return, its decisions, and if it was cut."""

    def reset(self, seed: int) -> None:
        self.seed(self.everyone, np.random.default_rng(seed).integers(2**63, size=self.size))
        self._deal(self.everyone)

    def _deal(self, rows: Rows) -> None:
        self.start(rows, {})
        self.runner.take_rewards(rows)  # no decision of the learner's has earned these

    @property
    def seats(self) -> NDArray[np.int64]:
        """The seat that is to act in each game."""
        return np.array(self.runner.states["seat"], np.int64)

    def look(self, place: int = 0, part: slice = ALL) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """The views of the seats `place` to the left of those to act, and the latter's masks."""
        return self.runner.look((self.seats[part] + place) % self.game.seats, part)

    def advice(self, part: slice = ALL) -> NDArray[Any]:
        """What the teacher would do in each game."""
        actions = actions_of(self._teacher, self.runner.views(self.everyone[part]))
        for cause in self.runner.illegal(self.everyone[part], actions).values():
            raise ActionError(f"the teacher cannot be imitated: {cause}")
        return actions

    def step(self, actions: NDArray[Any], part: slice = ALL) -> Transition:
        """Play an action in each game, then the opponents' moves. Games that end start anew."""
        runner = self.runner
        runner.submit(self.everyone[part], actions)
        rewards = (self.go_on(part)[1] * (1 - self._outcome_share)).astype(np.float32)
        ended, truncated = runner.over[part], runner.states["status"][part] == Status.TRUNCATED
        if len(rows := self.everyone[part][ended]):
            states, sides = take(runner.states, rows), self.game.config.sides
            outcomes = (seat_scores(self.game, states) * sides - 1) / (sides - 1)
            rewards[ended] += self._outcome_share * outcomes
            self.episodes += zip(self.returns[rows], states["steps"], truncated[ended], strict=True)
            self._deal(rows)
        return Transition(rewards, ended, truncated)
