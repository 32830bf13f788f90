"""PettingZoo's loop of turns: `reset`, `agent_iter`, `last` and `step`."""

import copy
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray
from pettingzoo import AECEnv

from touchline.envs.core import moves, spaces
from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import ActionError, OptionError, OrderError, quoted, suggestion
from touchline.envs.core.game import FRAMES_A_SECOND, AnyGame, copy_of
from touchline.envs.core.history import History, Recall
from touchline.envs.core.position import load_position
from touchline.envs.core.records import imported
from touchline.envs.core.reset_options import checked_options
from touchline.envs.core.seeding import Purpose, streams

RENDER_MODES = ("ansi", "rgb_array", "human")
_SET_BY_RESET = (
    "agents",
    "agent_selection",
    "rewards",
    "terminations",
    "truncations",
    "infos",
    "_cumulative_rewards",
)


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        hint = suggestion(str(mode), RENDER_MODES)
        raise OptionError(f"unknown render_mode {quoted(mode)}; {hint}")
    return mode


class _Turns(Iterator[str]):
    """Each loop over it starts afresh, as with PettingZoo's own, so that one serves many games."""

    def __init__(self, env: "TurnLoop", max_iter: int) -> None:
        self._env, self._max_iter = env, max_iter
        self._own = iter(self)

    def __iter__(self) -> Iterator[str]:
        env, left = self._env, self._max_iter
        env._require_game()
        while env.agents and left > 0:
            left -= 1
            yield env.agent_selection

    def __next__(self) -> str:
        return next(self._own)


class TurnLoop(AECEnv):  # type: ignore[misc]
    """The part of `GameEnv` that plays the game."""

    agents: list[str]
    agent_selection: str

    def __init__(
        self, game: AnyGame, render_mode: str | None = None, viewer: str | None = None
    ) -> None:
        self._game = game
        self.render_mode = checked_render_mode(render_mode)
        self.metadata = {
            "name": game.versioned_name(),
            "render_modes": list(RENDER_MODES),
            "render_fps": FRAMES_A_SECOND,
            "is_parallelizable": False,
        }
        self.possible_agents = [seat_name(seat) for seat in range(game.seats)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.viewer = viewer
        self._seat_or_spectator(viewer)
        self._records = game.new_records(1)
        self._records["rng"] = streams(None, 1, Purpose.GAME)
        self._before: NDArray[Any] | None = None
        self._history = History(game, self._records, None)
        self._episode_key: NDArray[np.uint64] | None = None
        self._started = self._live = self._paid = False
        self._bind()

    @property
    def game(self) -> AnyGame:
        return self._game

    def _bind(self) -> None:
        """Look up once what every step needs. None of it is copied or pickled.

        CPython reads an object's attributes a tenth more slowly once it has 30 of them.
        """
        game = self.game
        self._act = game.rules.compiled(single_step.act)
        self._look = game.rules.compiled(single_step.look)
        self._num_actions = 0 if game.vector else game.actions.total
        self._vector = np.zeros(len(game.vector or game.components), dtype=np.float32)
        self._view_form = game.layout.size(game.seats), game.layout.dtype
        self._masks = np.zeros(1, dtype=game.mask_dtype)
        self._mask = self._masks.view(np.int8)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(self.__dict__)
        for bound in ("_act", "_look", "_vector", "_masks", "_mask"):
            del state[bound]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._records = copy_of(self._records).view(self.game.rules.record)
        self._history = self._history.copy()
        self._bind()

    def __copy__(self) -> Self:
        """The same game and episode, sharing only the spaces."""
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__())
        for name in _SET_BY_RESET if self._started else ():
            setattr(twin, name, copy.copy(getattr(self, name)))
        if self._started:
            twin.infos = copy.deepcopy(self.infos)
        return twin

    @cached_property
    def observation_spaces(self) -> dict[str, Space[Any]]:
        return {agent: spaces.observation_space(self.game) for agent in self._seats}

    @cached_property
    def action_spaces(self) -> dict[str, Space[Any]]:
        return {agent: spaces.action_space(self.game) for agent in self._seats}

    def observation_space(self, agent: str) -> Space[Any]:
        self._seat_of(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        self._seat_of(agent)
        return self.action_spaces[agent]

    @cached_property
    def state_space(self) -> Box:
        return spaces.state_space(self.game)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Starts a new game.

        Args:
            seed: Fixes the deal and all later chance. With `None` the random stream goes on.
            options: `{"position": ...}` starts from that position instead of a fresh deal.
        """
        options = checked_options(self._game, options)
        stream = self._records["rng"] if seed is None else streams(seed, 1, Purpose.GAME)
        if "position" in options:
            records = load_position(self.game, options["position"], stream[0])
            command = Command.SETTLE
        else:
            records = self._records
            records["rng"] = stream
            command = self._game.opened(records, Command.DEAL)
        history = History(self.game, records, command)
        self._act(records, int(command), self._vector)
        self._begin(records, history)
        if self.render_mode == "human":
            self.render()

    def resume(self, records: NDArray[Any]) -> None:
        """Take over the game in the `records` of an env with the same options."""
        states = imported(self.game, records)
        if len(states) != 1:
            raise OptionError(f"an env takes one record, not {len(states):,}")
        self._begin(states)

    def _begin(self, states: NDArray[Any], history: History | None = None) -> None:
        """A new episode in `states`, which become the env's own. No `history` starts one here."""
        if history is None:
            states["acted"] = 0
        self._records, self._before, self._episode_key = states, None, None
        self._history = history or History(self.game, states, None)
        self._started = self._live = True
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._read_outcome()

    def step(self, action: Any) -> None:
        """Plays `action` for `agent_selection`. After the end, each agent steps with `None`."""
        if not self._live:
            self._retire(action)
            return
        if type(action) is np.int64:
            action = int(action)
        if type(action) is not int or not 0 <= action < self._num_actions:
            agent = self.agent_selection
            if action is None and (self.terminations.get(agent) or self.truncations.get(agent)):
                self._retire(None)  # a wrapper has ended the game
                return
            action = self._checked(action)
        before = copy_of(self._records) if self.render_mode else None
        seat = self._act(self._records, action, self._vector)
        if seat == single_step.REFUSED:
            raise ActionError(moves.illegal_in_words(self.game, self._records[0], action))
        self._history.moves.append(action if action >= 0 else tuple(self._vector.tolist()))
        self._cumulative_rewards[self.agent_selection] = 0.0
        if seat == single_step.EVENTFUL or self._paid:
            self._read_outcome()
        else:
            self.agent_selection = self.possible_agents[seat]
        if before is not None:
            self._before = before
            if self.render_mode == "human":
                self._show_step()

    def forfeit(self) -> None:
        """End the game as lost by the side of `agent_selection`."""
        if not self._live:
            self._require_game()
            raise OrderError("the game is over; call reset()")
        self._act(self._records, int(Command.FORFEIT), self._vector)
        self._history.moves.append(Command.FORFEIT)
        self._cumulative_rewards[self.agent_selection], self._before = 0.0, None
        self._read_outcome()

    def _checked(self, action: Any) -> int:
        if isinstance(action, moves.Freehand):
            self._vector[:] = moves.checked_freehand(self.game, action)
        elif self.game.vector:
            self._vector[:] = moves.checked_vectors(self.game, action)
        else:
            return moves.checked_index(self.game, action)
        return int(Command.VECTOR)

    def _show_step(self) -> None:
        raise NotImplementedError

    def _read_outcome(self) -> None:
        record = self._records[0]
        self._paid = bool(record["paid"])
        self.rewards = dict(zip(self.agents, record["rewards"].tolist(), strict=False))
        self._accumulate_rewards()
        self.agent_selection = self.agents[record["seat"]]
        status = int(record["status"])
        if status != Status.LIVE:
            self._live = False
            self.terminations = dict.fromkeys(self.agents, status == Status.FINISHED)
            self.truncations = dict.fromkeys(self.agents, status == Status.TRUNCATED)
            self.agent_selection = self.agents[0]

    def _retire(self, action: Any) -> None:
        self._require_game()
        if not self.agents:
            raise OrderError("the game is over and every agent has left; call reset()")
        if action is not None:
            raise OrderError("the game is over: each agent steps once more with None, then reset()")
        self._was_dead_step(None)
        self.rewards = dict.fromkeys(self.agents, 0.0)

    def observe(self, agent: str) -> Any:
        """Returns `observation` and `action_mask` in a dict; with continuous actions, an array."""
        seat = self._seats.get(agent)
        if seat is None or not self._started:
            seat = self._seat_in_game(agent)
        view = np.empty(*self._view_form)
        self._look(self._records, seat, view, self._masks)
        if not self._num_actions:
            return view
        return {"observation": view, "action_mask": self._mask.copy()}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._live:
            self._require_game()
            if not self.agents:
                raise OrderError("the game is over and every agent has left; call reset()")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        return _Turns(self, max_iter)

    def _recall(self) -> Recall:
        self._require_game()
        return Recall(self._history, len(self._history.moves), copy_of(self._records))

    @property
    def over(self) -> bool:
        """Whether the game has ended or been truncated."""
        return self._started and not self._live

    def _require_game(self) -> None:
        if not self._started:
            raise OrderError("there is no game yet; call reset() first")

    def _seat_of(self, agent: str) -> int:
        if not isinstance(agent, str) or agent not in self._seats:
            raise OptionError(
                f"unknown agent {quoted(agent)}; choose from {', '.join(self._seats)}"
            )
        return self._seats[agent]

    def _seat_or_spectator(self, agent: str | None) -> int | None:
        return None if agent is None else self._seat_of(agent)

    def _seat_in_game(self, agent: str) -> int:
        self._require_game()
        return self._seat_of(agent)
