"""Many single-seat games as a native stable-baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from touchline.agents.single_seat.seats import LearnerSeats
from touchline.envs.core import spaces
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import FRAMES_A_SECOND
from touchline.envs.core.seeding import checked_seed


class SingleSeatVecEnv(VecEnv):
    """It restarts a game in the step that ends it, and reports episodes as a `Monitor` would.

    Every array that it returns is new, because SB3 still needs the last one after a further step.
    """

    def __init__(self, seats: LearnerSeats, render_mode: str | None = None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise OptionError(f"a VecEnv renders as rgb_array, not {render_mode!r}")
        self.seats, self.game, self.render_mode = seats, seats.game, render_mode
        size = len(seats.everyone)
        super().__init__(size, spaces.view_space(self.game), spaces.action_space(self.game))
        metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": FRAMES_A_SECOND}
        self.metadata = metadata
        self._returns, self._lengths = np.zeros(size), np.zeros(size, dtype=np.int64)
        self._masks = np.zeros((size, 0), dtype=np.int8)
        self._actions: Any = None
        self._next_seed: int | None = None
        self._start_time = time.monotonic()

    def seed(self, seed: int | None = None) -> Sequence[int]:
        """Takes effect at the next `reset`."""
        self._next_seed = checked_seed(seed)
        return range(self._next_seed, self._next_seed + self.num_envs)

    def reset(self) -> NDArray[Any]:
        if self._next_seed is not None:
            self.seats.seed(self._next_seed)
        self._next_seed, self._returns[:], self._lengths[:] = None, 0, 0
        self.seats.restart(self.seats.everyone)
        observation, self._masks = self.seats.look(self.seats.everyone)
        return observation

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        seats = self.seats
        rewards, ended = seats.play(self._actions), seats.ended
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(over := np.flatnonzero(ended)):
            truncated, age = seats.truncated, time.monotonic() - self._start_time
            for row, last_view in zip(over, seats.look(over)[0], strict=True):
                episode = {"r": float(self._returns[row]), "l": int(self._lengths[row]), "t": age}
                infos[row] = {
                    "terminal_observation": last_view,
                    "TimeLimit.truncated": bool(truncated[row]),
                    "episode": episode,
                }
            self._returns[over], self._lengths[over] = 0, 0
            seats.restart(over)
        observation, self._masks = seats.look(seats.everyone)
        return observation, rewards.astype(np.float32), ended, infos

    def action_masks(self) -> NDArray[np.bool_]:
        return self._masks.view(np.bool_)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the games have no method {method_name!r}, only action_masks")
        masks = self.action_masks()
        return [masks[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise OptionError("the games share their attributes, so set_attr takes no indices")
        setattr(self, attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        """SB3 asks this to learn whether the infos report episodes."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[NDArray[Any]]:
        return [self.seats.env(row, "rgb_array").render() for row in range(self.num_envs)]  # type: ignore[misc]

    def close(self) -> None:
        """There is nothing to release: the games are arrays in this process."""
