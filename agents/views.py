"""The agent protocol: views and masks in, actions out."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from touchline.agents import drivers
from touchline.envs.core import moves, seat_view
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.game import AnyGame, copy_of
from touchline.envs.core.seeding import Purpose, streams


def look(
    game: AnyGame, records: NDArray[Any], rows: NDArray[np.int64], seats: NDArray[np.int64]
) -> tuple[NDArray[Any], NDArray[np.int8]]:
    """The views of `seats` in the games `rows`, and the masks of those games' seats to act."""
    observation = np.empty((len(rows), game.layout.size(game.seats)), dtype=game.layout.dtype)
    masks = np.empty((len(rows), game.actions.total), dtype=np.int8)
    as_records = masks.reshape(-1).view(game.mask_dtype)
    game.rules.compiled(drivers.look)(records, rows, seats, observation, as_records)
    return observation, masks[:, :0] if game.vector else masks


class Views:
    """The decisions that one agent has to make now, a row each. Nothing here is hidden from it.

    `seeds` has 64 random bits for each decision. An agent that takes its randomness from them plays
    the same game however the decisions are batched.
    """

    def __init__(
        self,
        game: AnyGame,
        records: NDArray[Any],
        rows: NDArray[np.int64],
        seeds: NDArray[np.uint64],
    ) -> None:
        self.game, self.seeds = game, seeds
        self.seat: NDArray[np.int64] = records["seat"][rows].astype(np.int64)
        self.observation, self.action_mask = look(game, records, rows, self.seat)
        self.__records, self.__rows = records, rows

    @classmethod
    def of(cls, env: GameEnv, seed: int | None = None) -> "Views":
        """The one decision that an AEC env waits for. Give each decision its own seed, or none."""
        rows, seeds = np.zeros(1, dtype=np.int64), streams(seed, 1, Purpose.SEAT)
        return cls(env.game, copy_of(env.records), rows, seeds)

    def __len__(self) -> int:
        return len(self.seat)

    def decode(self) -> View:
        """The observations as named sections."""
        return self.game.layout.decode(self.observation, self.game.seats)

    def describe(self, index: int) -> str:
        """One view and its legal moves, in words."""
        row = self.__rows[index]
        return seat_view.describe(self.game, self.__records[row : row + 1], int(self.seat[index]))

    def worlds(self) -> NDArray[Any]:
        """For compiled agents: each game's record with the unseen cards dealt again."""
        worlds = np.empty(len(self), dtype=self.__records.dtype)
        determinize = self.game.rules.compiled(drivers.determinize)
        determinize(self.__records, self.__rows, self.seeds, worlds)
        return worlds

    def determinize(self, index: int, seed: int | None = None) -> GameEnv:
        """An env to search in: one of the games, with the unseen cards dealt again."""
        row, env = self.__rows[index], GameEnv(self.game)
        env.resume(copy_of(self.__records[row : row + 1]))
        return env.determinize(env.agent_selection, seed)


Agent: TypeAlias = Callable[[Views], Any]
"""Returns an action for each row: a number, a vector for continuous actions, or a move in words."""


def actions_of(agent: Agent, views: Views) -> NDArray[Any]:
    """The agent's answer as an array inside the action space. It may still ignore the mask."""
    game, answer = views.game, agent(views)
    if isinstance(answer, Sequence) and not isinstance(answer, str):
        answer = [moves.parse_action(game, a) if isinstance(a, str) else a for a in answer]
    return checked_actions(game, answer, len(views))


def checked_actions(game: AnyGame, answer: Any, games: int) -> NDArray[Any]:
    if game.vector:
        return moves.checked_vectors(game, answer, games)
    actions = moves.as_array(answer, (games,), whole=True)
    if actions.min() < 0 or actions.max() >= game.actions.total:
        for action in actions.tolist():
            moves.checked_index(game, action)
    return actions
