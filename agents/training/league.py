"""The learner's tables: the pool of opponents, and the teacher who advises on each decision."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import has_heuristic
from touchline.agents.loading import load_agent
from touchline.agents.policy import Policy
from touchline.agents.single_seat.sb3 import SingleSeatVecEnv
from touchline.agents.single_seat.seats import LearnerSeats
from touchline.agents.training.plan import Plan
from touchline.agents.views import Agent
from touchline.envs.core.game import AnyGame

_SAMPLE_TABLES, _SAMPLE_STEPS = 64, 256


def baselines(game: AnyGame) -> list[str]:
    """The weakest first."""
    return ["random", "heuristic"] if has_heuristic(game) else ["random"]


class League(SingleSeatVecEnv):
    """Each game draws its opponent from the pool, or meets the one `frozen` agent.

    The strongest baseline holds a snapshot's place until there is a snapshot for it.
    """

    def __init__(self, game: AnyGame, plan: Plan, frozen: Agent | None) -> None:
        recipe, self.teacher = plan.recipe, load_agent(baselines(game)[-1], game)
        self.places = recipe.snapshots if frozen is None else 0
        pool = [self.teacher] * (self.places + recipe.heuristics)
        pool += [load_agent("random", game)] * recipe.randoms
        super().__init__(LearnerSeats(game, recipe.tables, frozen or pool, None))
        self.snapshots: dict[int, Policy] = {}
        self.advice: list[NDArray[np.int64]] | None = None
        """While it is a list, it gains the teacher's choices at every step."""

    def admit(self, number: int, snapshot: Policy) -> None:
        """Snapshot `number` takes the place of the oldest."""
        if self.places:
            self.snapshots[number % self.places] = snapshot
            self._seats.replace_opponent(number % self.places, snapshot)

    def step_async(self, actions: Any) -> None:
        if self.advice is not None:
            self.advice.append(self.teacher(self._seats.runner.views(self._seats.everyone)))
        super().step_async(actions)


def sample_decisions(game: AnyGame, seed: int) -> tuple[NDArray[Any], NDArray[np.int8]]:
    """Views and masks from games between the baselines, to learn the scale of each feature from."""
    seats = LearnerSeats(game, _SAMPLE_TABLES, baselines(game), None)
    player, seen = load_agent(baselines(game)[-1], game), []
    seats.seed(seed)
    for _ in range(_SAMPLE_STEPS):
        seats.restart(np.flatnonzero(seats.ended))
        seen.append(seats.runner.views(seats.everyone))
        seats.play(player(seen[-1]))
    observations, masks = zip(*((v.observation, v.action_mask) for v in seen), strict=True)
    return np.concatenate(observations), np.concatenate(masks)
