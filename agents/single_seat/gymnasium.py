"""One seat of a game as a Gymnasium env, and many as a native vector env."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from touchline.agents.single_seat.seats import LearnerSeats, Opponents, lenient_game
from touchline.envs.core import moves, spaces
from touchline.envs.core.aec import RENDER_MODES, GameEnv
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import OptionError, OrderError
from touchline.envs.core.game import FRAMES_A_SECOND, AnyGame, copy_of

Info = dict[str, Any]


class SingleSeatEnv(gymnasium.Env[NDArray[Any], Any]):
    """The observation is the flat view; the mask is `info["action_mask"]` and `action_masks()`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self,
        game: str | AnyGame,
        opponent: Opponents = "heuristic",
        seat: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.game = lenient_game(game, options, opponent)
        self._seats = LearnerSeats(self.game, 1, opponent, seat)
        self.observation_space = spaces.view_space(self.game)
        self.action_space = spaces.action_space(self.game)
        self.render_mode = render_mode
        self._display = GameEnv(self.game, render_mode)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[NDArray[Any], Info]:
        if options and "position" in options:
            self._seats.start_from(options["position"], seed)
        else:
            if seed is not None:
                self._seats.seed(seed)
            self._seats.restart(self._seats.everyone)
        super().reset(seed=None if seed is None else int(seed))
        return self._look()

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, Info]:
        seats = self._seats
        if seats.ended[0]:
            raise OrderError("there is no game in progress; call reset()")
        check = moves.checked_vectors if self.game.vector else moves.checked_index
        reward = seats.play([check(self.game, action)])[0]
        ended, truncated = bool(seats.ended[0]), bool(seats.truncated[0])
        observation, info = self._look()
        return observation, float(reward), ended and not truncated, truncated, info

    def _look(self) -> tuple[NDArray[Any], Info]:
        observation, masks = self._seats.look(self._seats.everyone)
        if self.render_mode == "human":
            self.render()
        info: Info = {"seat": int(self._seats.seat[0])}
        return observation[0], info if self.game.vector else {**info, "action_mask": masks[0]}

    def action_masks(self) -> NDArray[np.bool_]:
        masks: NDArray[np.bool_] = self._seats.look(self._seats.everyone)[1][0].astype(bool)
        return masks

    def render(self) -> Any:
        self._display.viewer = seat_name(self._seats.seat[0])
        self._display.resume(copy_of(self._seats.records))
        return self._display.render()

    def close(self) -> None:
        self._display.close()


class SingleSeatVectorEnv(VectorEnv[NDArray[Any], Any, NDArray[Any]]):
    """What `gymnasium.make_vec` gives. Slot `i` plays as a single env seeded `seed + i` does."""

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": FRAMES_A_SECOND,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        game: str | AnyGame,
        num_envs: int = 1,
        opponent: Opponents = "heuristic",
        seat: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if render_mode not in (None, "ansi", "rgb_array"):
            raise OptionError(f"a vector env renders as ansi or rgb_array, not {render_mode!r}")
        self.game = lenient_game(game, options, opponent)
        self._seats = LearnerSeats(self.game, num_envs, opponent, seat)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = spaces.view_space(self.game)
        self.single_action_space = spaces.action_space(self.game)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[NDArray[Any], Info]:
        if options:
            raise OptionError(f"a vector env's reset takes no options, not {', '.join(options)}")
        if seed is not None:
            self._seats.seed(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._seats.restart(self._seats.everyone)
        return self._look()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        """A game that ended in the last step is restarted in this one, and its action ignored."""
        seats = self._seats
        over = np.flatnonzero(seats.ended)
        rewards = seats.play(actions)
        if len(over):
            seats.restart(over)
        observation, info = self._look()
        return observation, rewards, seats.ended & ~seats.truncated, seats.truncated, info

    def _look(self) -> tuple[NDArray[Any], Info]:
        observation, masks = self._seats.look(self._seats.everyone)
        info: Info = {"seat": self._seats.seat.copy()}
        if not self.game.vector:
            info["action_mask"] = masks
        return observation, info | {f"_{key}": np.ones(self.num_envs, dtype=bool) for key in info}

    def action_masks(self) -> NDArray[np.bool_]:
        return self._seats.look(self._seats.everyone)[1].astype(bool)

    def render(self) -> tuple[Any, ...]:
        return tuple(
            self._seats.env(row, self.render_mode).render() for row in range(self.num_envs)
        )
