"""Any game as a PettingZoo AEC environment: `turns` plays it and `rendering` shows it."""

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core import moves, seat_view
from touchline.envs.core.aec.rendering import Rendering
from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.errors import OptionError, OrderError
from touchline.envs.core.game import AnyGame, copy_of, read_only
from touchline.envs.core.history import History, ViewSource
from touchline.envs.core.position import dump_position
from touchline.envs.core.records import exported
from touchline.envs.core.seeding import Purpose, episode_keys, streams
from touchline.envs.core.text import replies


class GameEnv(Rendering):
    """One game as a PettingZoo AEC environment, as a game module's `env()` makes it.

    It makes the checks of PettingZoo's standard wrappers itself, so it needs none of them.

    Args:
        game: A game with its options, from `GAME.with_options(...)`.
        render_mode: `"ansi"` for text, `"rgb_array"` for pictures, or `"human"` for a window.
        viewer: The agent whose view `render` shows, such as `"player_0"`; `None` is a spectator.
    """

    def decode(self, observation: Any) -> View:
        """Splits an observation, or a batch of them, into a dict of arrays by section name."""
        flat = observation["observation"] if isinstance(observation, Mapping) else observation
        if np.shape(flat)[-1:] != (size := self._view_form[0],):
            raise OptionError(f"an observation has {size} numbers, not {np.shape(flat)}")
        return self.game.layout.decode(np.asarray(flat), self.game.seats)

    def action_name(self, action: Any) -> str:
        """Returns an action in words, which `parse_action` reads back."""
        return moves.action_name(self.game, action)

    def parse_action(self, text: str) -> int | NDArray[np.float32] | moves.Freehand:
        """Returns the action that `text` names, or the legal move that a longer reply chooses."""
        return replies.parse_action(self.game, text, self._records if self._live else None)

    def state(self) -> NDArray[np.float32]:
        """Returns the whole game, hidden cards included, as a vector for a centralised critic."""
        self._require_game()
        return seat_view.whole_states(self.game, self._records).reshape(-1).astype(np.float32)

    @property
    def records(self) -> NDArray[Any]:
        """A copy of the true state as an array of one record, to read only."""
        return read_only(exported(self.game, self._records))

    def position(self) -> dict[str, Any]:
        """Returns the whole game as a JSON-able dict, which `reset` takes as a position."""
        self._require_game()
        return dump_position(self.game, self._records)

    def history(self, agent: str | None = None) -> list[str]:
        """Returns all that `agent` has seen and done, as lines; with `None`, the public events."""
        return self._recall().lines(self._seat_or_spectator(agent))

    def information_state(self, agent: str) -> str:
        """Returns a perfect-recall key, equal in two games only if they look alike to `agent`."""
        return self._recall().key(self._seat_of(agent))

    def _decisions(self) -> ViewSource:
        if not self._live:
            self._require_game()
            raise OrderError("the game is over, so nobody has a decision to make")
        if self._episode_key is None:
            self._episode_key = episode_keys(1)
        recall = self._recall()
        return ViewSource(recall.states, self._episode_key, [recall].__getitem__)

    def clone(self) -> Self:
        """Returns an independent copy of the game, with the same hidden cards and random stream."""
        twin = copy.copy(self)
        twin._episode_key, twin._records["acted"] = None, 0
        return twin

    def determinize(self, agent: str, seed: int | None = None) -> Self:
        """Returns a copy in which all that `agent` cannot see is dealt again, for search.

        The `seed` fixes that deal and the copy's later chance; `None` draws a fresh one.
        """
        seat = self._seat_in_game(agent)
        twin = self.clone()
        twin._records["rng"] = streams(seed, 1, Purpose.DETERMINIZE)
        twin._before = None
        self.game.rules.compiled(single_step.redeal)(twin._records, seat)
        twin._history = self._recall().determinized(seat, twin._records)
        if self._live:  # a reward that is still owed would tell who has not been asked since
            twin.rewards = dict.fromkeys(self.agents, 0.0)
            twin._cumulative_rewards = twin.rewards | {agent: self._cumulative_rewards[agent]}
        return twin


def env_at(
    game: AnyGame,
    states: NDArray[Any],
    render_mode: str | None = None,
    viewer: str | None = None,
    history: History | None = None,
) -> GameEnv:
    """An env with a copy of one state that has never been in users' hands."""
    env = GameEnv(game, render_mode, viewer)
    env._begin(copy_of(states), history)
    env._records["acted"] = env._records["checksum"] = 0
    return env
