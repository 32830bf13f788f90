"""What an agent is told when games end."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.scores import seat_scores
from touchline.agents.views import look
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.game import AnyGame, copy_of
from touchline.envs.core.seeding import episode_keys, episode_numbers


@dataclass(frozen=True)
class Ends:
    """A batch of games that are over, with a row for each seat that the agent held.

    Attributes:
        episode: The number that `Views.episode` had in that seat's decisions.
        seat: The seat.
        score: 1 for a win, 0 for a loss, and a share of the point for any other result. It is NaN
            for a game that was abandoned, as by a `reset` in mid-game.
        ending: How each game ended, such as `full time`, `forfeit` or `abandoned`.
        observation: The seat's last view, which shows no more than any other.
    """

    game: AnyGame
    episode: NDArray[np.int64]
    seat: NDArray[np.int64]
    score: NDArray[np.float64]
    ending: tuple[str, ...]
    observation: NDArray[Any]

    @classmethod
    def of(cls, game: AnyGame, states: NDArray[Any], seats: Any, episodes: Any) -> Self:
        seats, live = np.array(seats, dtype=np.int64), states["status"] == Status.LIVE
        scores = np.where(live, np.nan, seat_scores(game, states)[np.arange(len(seats)), seats])
        endings = tuple(
            "abandoned" if is_live else game.ending_name(ending)
            for is_live, ending in zip(live.tolist(), states["ending"].tolist(), strict=True)
        )
        views, _ = look(game, states, seats)
        return cls(game, np.array(episodes, dtype=np.int64), seats, scores, endings, views)

    @classmethod
    def of_seat(cls, env: GameEnv, seat: int) -> Self:
        """The end of an AEC env's game, for the agent that was given `Views.of(env)` in a seat."""
        states, seats = copy_of(env.records), np.array([seat])
        keys = episode_keys(1) if env._episode_key is None else env._episode_key
        return cls.of(env.game, states, seats, episode_numbers(keys, states, seats))

    def __len__(self) -> int:
        return len(self.seat)

    def decode(self) -> View:
        """The observations as named sections."""
        return self.game.layout.decode(self.observation, self.game.seats)
