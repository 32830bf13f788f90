"""Many single-seat games as a native stable-baselines3 `VecEnv`."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from touchline.agents.running.runner import Rows
from touchline.agents.single_seat.gymnasium import Info, SingleSeatEnv
from touchline.agents.single_seat.seeds import low_bits
from touchline.agents.single_seat.slots import Slots
from touchline.envs.core import spaces
from touchline.envs.core.aec.turns import checked_render_mode
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.reset_options import checked_options


class SingleSeatVecEnv(VecEnv):
    """It acts as a `DummyVecEnv` of single envs in `Monitor`s would, with the games in bulk.

    Every array that it returns is new, because SB3 still needs the last one after a further step.
    """

    def __init__(self, seats: Slots, render_mode: str | None = None) -> None:
        self._seats = seats
        self.envs = SingleSeatEnv.slots(seats, checked_render_mode(render_mode))
        game = seats.game
        super().__init__(len(self.envs), spaces.view_space(game), spaces.action_space(game))
        self.metadata = dict(SingleSeatEnv.metadata)
        self._actions: Any = None
        self._start_time = time.time()
        # The usual info of each seat, as copying a dict is far quicker than building one.
        discrete = (
            {} if game.vector else {"action_mask": None, "illegal": False, "illegal_actions": 0}
        )
        self._first_infos: list[Info] = [{"seat": seat, **discrete} for seat in range(game.seats)]
        self._step_infos = [info | {"TimeLimit.truncated": False} for info in self._first_infos]

    @property
    def game(self) -> AnyGame:
        return self._seats.game

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Takes effect at the next `reset`. With `None`, NumPy's global generator gives one."""
        return super().seed(None if seed is None else low_bits(seed))

    def set_options(self, options: Any = None) -> None:
        """For the next `reset`: a dict for all the games, or a list with one for each."""
        size = len(self._seats.everyone)
        each = options if isinstance(options, list | tuple) else [options] * size
        if len(each) != size:
            raise OptionError(f"set_options needs {size:,} dicts, one a game, not {len(each):,}")
        super().set_options([dict(checked_options(self.game, own)) for own in each])

    def reset(self) -> NDArray[Any]:
        everyone = self._seats.everyone
        self._seats.reset(everyone, self._seeds, self._options)
        self._reset_seeds()
        self._reset_options()
        observation, self.reset_infos = self._look(everyone, self._first_infos)
        return observation

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        seats = self._seats
        rewards, ended = seats.play(self._actions), seats.ended
        observation, infos = self._look(seats.everyone, self._step_infos)
        if len(over := ended.nonzero()[0]):
            age, terminated = time.time() - self._start_time, seats.terminated
            for row, last_view in zip(over.tolist(), observation[over], strict=True):
                info = infos[row]
                episode = {"r": seats.returns.item(row), "l": seats.lengths.item(row), "t": age}
                if "illegal_actions" in info:
                    episode["illegal_actions"] = info["illegal_actions"]
                info["terminal_observation"], info["episode"] = last_view, episode
                info["TimeLimit.truncated"] = not terminated[row]
            seats.restart(over)
            observation[over], first_infos = self._look(over, self._first_infos)
            for row, info in zip(over.tolist(), first_infos, strict=True):
                self.reset_infos[row] = info
        return observation, rewards.astype(np.float32), ended, infos

    def _look(self, rows: Rows, by_seat: list[Info]) -> tuple[NDArray[Any], list[Info]]:
        observation, masks = self._seats.look(rows)
        if self.render_mode == "human":
            self.env_method("render", indices=rows.tolist())
        infos = [by_seat[seat].copy() for seat in self._seats.seat[rows].tolist()]
        if not self.game.vector:
            for info, mask in zip(infos, masks, strict=False):
                info["action_mask"] = mask
            illegal = self._seats.illegal
            for place in illegal.count[rows].nonzero()[0].tolist():
                infos[place]["illegal"] = illegal.last.item(row := rows.item(place))
                infos[place]["illegal_actions"] = illegal.count.item(row)
        return observation, infos

    def action_masks(self) -> NDArray[np.bool_]:
        return self._seats.look(self._seats.everyone)[1].view(np.bool_)

    def _chosen(self, indices: VecEnvIndices) -> list[SingleSeatEnv]:
        return [self.envs[index] for index in self._get_indices(indices)]

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        if method_name == "action_masks" and indices is None:  # MaskablePPO asks at every step
            return list(self.action_masks())
        return [method(*arguments, **keywords) for method in self.get_attr(method_name, indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(env, attr_name) for env in self._chosen(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for env in self._chosen(indices):
            setattr(env, attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        """SB3 asks this to learn whether the infos report episodes."""
        return [issubclass(Monitor, wrapper_class) for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        if self.render_mode != "rgb_array":
            warnings.warn('get_images() needs render_mode="rgb_array"', stacklevel=2)
            return [None] * len(self.envs)
        return self.env_method("render")

    def close(self) -> None:
        self.env_method("close")
