"""One seat of a game as a Gymnasium env, and many as a native vector env."""

from functools import cached_property
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from touchline.agents.running.runner import Rows
from touchline.agents.single_seat.seeds import UNKNOWN, one_a_slot
from touchline.agents.single_seat.slots import Opponents, Slots
from touchline.envs.core import spaces
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.aec.rendering import warn_of_no_render_mode
from touchline.envs.core.aec.turns import RENDER_MODES, checked_render_mode
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import OptionError, OrderError, quoted
from touchline.envs.core.game import FRAMES_A_SECOND, AnyGame
from touchline.envs.core.reset_options import checked_options
from touchline.envs.core.support.validation import flags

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
        self.render_mode = checked_render_mode(render_mode)
        self._seats = Slots.for_env(game, options, 1, opponent, seat)
        self._row, self._rows = 0, self._seats.everyone
        self.observation_space = spaces.view_space(self.game)
        self.action_space = spaces.action_space(self.game)

    @classmethod
    def slots(cls, seats: Slots, render_mode: str | None) -> list[Self]:
        """The games of a vector env as single envs. They share its arrays, and their spaces."""
        view_space, action_space = spaces.view_space(seats.game), spaces.action_space(seats.game)
        envs = [object.__new__(cls) for _ in seats.everyone]
        for row, env in enumerate(envs):
            env._seats, env._row, env._rows = seats, row, seats.everyone[row : row + 1]
            env.observation_space, env.action_space = view_space, action_space
            env.render_mode = render_mode
        return envs

    @property
    def game(self) -> AnyGame:
        return self._seats.game

    @property
    def np_random_seed(self) -> int:
        return self._seats.seeds.seed(self._row)

    @property
    def np_random(self) -> np.random.Generator:
        """Once it is assigned, it deals every game until a `reset` with a seed."""
        return self._seats.seeds.generator(self._row)

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._seats.seeds.assign([self._row], generator)

    _np_random: Any = np_random  # Gymnasium's checker reads it

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[NDArray[Any], Info]:
        self._seats.reset(self._rows, [seed], [checked_options(self.game, options)])
        return self._look()

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, Info]:
        reward = self._seats.play_one(self._row, action)
        observation, info = self._look()
        return observation, reward, *self._seats.has_ended(self._row), info

    def _look(self) -> tuple[NDArray[Any], Info]:
        seats, row = self._seats, self._row
        observation, masks = seats.look(self._rows)
        if self.render_mode == "human":
            self.render()
        info: Info = {"seat": seats.seat.item(row)}
        if not seats.game.vector:
            info["action_mask"] = masks[0]
            info["illegal"] = seats.illegal.last.item(row)
            info["illegal_actions"] = seats.illegal.count.item(row)
        return observation[0], info

    def action_masks(self) -> NDArray[np.bool_]:
        masks: NDArray[np.bool_] = self._seats.look(self._rows)[1][0].astype(bool)
        return masks

    @cached_property
    def _display(self) -> GameEnv:
        return GameEnv(self.game)

    def render(self) -> Any:
        if self.render_mode is None:
            warn_of_no_render_mode()
            return None
        display = self._display
        display.resume(self._seats.records(self._rows))
        display.viewer = seat_name(self._seats.seat[self._row])
        display.render_mode = self.render_mode
        return display.render()

    def close(self) -> None:
        self._seats.runner.close()
        if "_display" in vars(self):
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
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        if render_mode not in (None, "ansi", "rgb_array"):
            raise OptionError(f"a vector env renders as ansi or rgb_array, not {render_mode!r}")
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._seats = Slots.for_env(game, options, num_envs, opponent, seat, max_episode_steps)
        self.num_envs, self.render_mode = len(self._seats.everyone), render_mode
        self.single_observation_space = spaces.view_space(self.game)
        self.single_action_space = spaces.action_space(self.game)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @property
    def game(self) -> AnyGame:
        return self._seats.game

    def close_extras(self, **unused: Any) -> None:
        self._seats.runner.close()

    @cached_property
    def envs(self) -> list[SingleSeatEnv]:
        return SingleSeatEnv.slots(self._seats, self.render_mode)

    @property
    def np_random_seed(self) -> Any:
        """What `reset` takes to repeat the games: one seed, or else one for each slot."""
        seeds = tuple(map(self._seats.seeds.seed, self._seats.everyone.tolist()))
        if UNKNOWN in seeds:
            return UNKNOWN
        return seeds[0] if seeds == tuple(one_a_slot(seeds[0], len(seeds))) else seeds

    @property
    def np_random(self) -> np.random.Generator:
        """Once it is assigned, it deals every game until a `reset` with a seed."""
        return self._seats.seeds.generator(0)

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._seats.seeds.assign(self._seats.everyone.tolist(), generator)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[NDArray[Any], Info]:
        rows = self._seats.everyone
        given = checked_options(self.game, options, known=("position", "reset_mask"))
        seeds = one_a_slot(seed, len(rows))
        if "reset_mask" in given:
            chosen = flags("reset_mask", given["reset_mask"], len(rows))
            self._seats.require_games(rows[~chosen])
            rows = rows[chosen]
        self._seats.reset(rows, [seeds[row] for row in rows.tolist()], [given] * len(rows))
        return self._look(rows)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        """By default a game that ended in the last step restarts now, and its action is ignored."""
        seats, mode, final = self._seats, self.autoreset_mode, {}
        seats.require_games(seats.everyone)
        over = np.flatnonzero(seats.ended)
        if len(over) and mode == AutoresetMode.DISABLED:
            raise OrderError(f"game {over[0]} is over; call reset() with it in the reset_mask")
        rewards = seats.play(actions)
        if len(over):
            seats.restart(over)
        terminated, truncated = seats.terminated, seats.truncated
        if mode == AutoresetMode.SAME_STEP and len(over := np.flatnonzero(seats.ended)):
            final = self._final_info(over)
            seats.restart(over)
        observation, info = self._look(seats.everyone)
        return observation, rewards, terminated, truncated, info | final

    def _look(self, rows: Rows) -> tuple[NDArray[Any], Info]:
        """Every game's view and info, with the infos marked as new in `rows`."""
        observation, masks = self._seats.look(self._seats.everyone)
        info: Info = {"seat": self._seats.seat.copy()}
        if not self.game.vector:
            info["action_mask"] = masks
            info["illegal"] = self._seats.illegal.last.copy()
            info["illegal_actions"] = self._seats.illegal.count.copy()
        return observation, self._marked(info, rows)

    def _marked(self, info: Info, rows: Rows) -> Info:
        present = np.zeros(len(self._seats.everyone), dtype=bool)
        present[rows] = True
        return info | {f"_{key}": present.copy() for key in info}

    def _final_info(self, rows: Rows) -> Info:
        observation, info = self._look(rows)
        views = np.full(len(observation), None, dtype=object)
        for row in rows:
            views[row] = observation[row]
        return self._marked({"final_obs": views, "final_info": info}, rows)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._seats.look(self._seats.everyone)[1].astype(bool)

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            warn_of_no_render_mode()
            return None
        return self.call("render")

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """The result of a method of each game's single env, or the value of its attribute."""
        members = (getattr(env, name) for env in self.envs)
        return tuple(one(*arguments, **keywords) if callable(one) else one for one in members)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give each game's single env one of a list of values, or all the same value."""
        size = len(self.envs)
        values = values if isinstance(values, list | tuple) else [values] * size
        if len(values) != size:
            raise OptionError(f"set_attr needs {size:,} values, one a game, not {len(values):,}")
        for env, value in zip(self.envs, values, strict=True):
            setattr(env, name, value)


def _checked_mode(mode: Any) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        choices = ", ".join(one.value for one in AutoresetMode)
        raise OptionError(f"autoreset_mode must be one of {choices}, not {quoted(mode)}") from None
