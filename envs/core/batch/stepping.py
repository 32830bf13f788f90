"""A batch's games from `reset` to `step`, and the `Step` that both return."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray

from touchline.envs.core import moves, spaces
from touchline.envs.core.batch.buffers import allocate
from touchline.envs.core.compiled import batch_step
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.rng import streams_of
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.errors import ActionError, OptionError, OrderError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.history import History
from touchline.envs.core.records import as_bytes, imported
from touchline.envs.core.seeding import Purpose, Seeds, game_seeds
from touchline.envs.core.support.validation import flag, flags, whole_number
from touchline.envs.core.thread_pool import ThreadPool

MAX_ENVS = 2**31 - 1
MAX_THREADS = 256
_INT64 = np.dtype(np.int64)
_HOLD, _VECTOR = int(Command.HOLD), int(Command.VECTOR)
_EVERYWHERE = np.empty(0, dtype=bool)


class Step(NamedTuple):
    """What a batch's `reset` and `step` return: arrays with a row for each of its N games.

    They are the batch's own buffers, which the next call overwrites, so copy what you keep. The
    last three are valid only in the rows that are terminated or truncated.
    """

    observation: NDArray[Any]
    """(N, observation): the view of the seat to act, in the new game where one has just ended."""
    action_mask: NDArray[np.int8]
    """(N, actions); no columns with continuous actions. All ones for a game that waits."""
    seat: NDArray[np.int64]
    """(N,): the seat to act."""
    rewards: NDArray[np.float64]
    """(N, seats): what this step paid."""
    terminated: NDArray[np.bool_]
    """(N,): whether the game has just ended by its rules, or has ended and waits."""
    truncated: NDArray[np.bool_]
    """(N,): likewise for reaching `max_steps`."""
    final_observation: NDArray[Any]
    """(N, seats, observation): every seat's last view."""
    winners: NDArray[np.bool_]
    """(N, seats); none in a draw."""
    ending: NDArray[np.int8]
    """How the game ended; `batch.game.ending_name` gives the words."""


class Stepping:
    """The part of `Batch` that plays the games."""

    def __init__(
        self,
        game: AnyGame,
        num_envs: int = 1,
        seed: Seeds = None,
        threads: int = 1,
        autoreset: bool = True,
        history: bool = False,
    ) -> None:
        size = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self._set_up(game, size, threads, autoreset, flag("history", history), for_copies=False)
        self._seeds = np.zeros(size, dtype=np.uint64)
        self._seed(seed, slice(None))

    def _set_up(
        self,
        game: AnyGame,
        size: int,
        threads: int,
        autoreset: bool,
        history: bool,
        for_copies: bool,
    ) -> None:
        self._game, self._autoreset = game, flag("autoreset", autoreset)
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)
        # Histories need each new game's start, so with them Python restarts the games.
        self._buffers = allocate(game, size, self._autoreset and not history, for_copies)
        self._histories: list[Any] | None = [None] * size if history else None
        self._episode_keys: NDArray[np.uint64] | None = None
        self._started = self._sample_is_ready = False
        self._bind()

    def _bind(self) -> None:
        game, buffers = self._game, self._buffers
        self._thread_pool = ThreadPool(game.rules.compiled(batch_step.step), buffers, self._threads)
        self._accept = game.rules.compiled(batch_step.accept)
        self._shape, self._total = (self.num_envs,), game.actions.total
        self._continuous = bool(game.vector)
        self._lenient = game.config.on_illegal != "raise"
        masks = buffers.masks.view(np.int8).reshape(self.num_envs, -1)
        outputs = buffers._asdict() | {"action_mask": masks[:, :0] if self._continuous else masks}
        # Views, so that a new shape or dtype on one of them does not reach the kernel.
        self._step = Step(*(outputs[name].view() for name in Step._fields))

    def __getstate__(self) -> dict[str, Any]:
        bound = ("_thread_pool", "_accept", "_step")
        return {name: value for name, value in self.__dict__.items() if name not in bound}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._bind()

    @property
    def game(self) -> AnyGame:
        return self._game

    @property
    def num_envs(self) -> int:
        return len(self._buffers.states)

    @property
    def autoreset(self) -> bool:
        return self._autoreset

    @cached_property
    def observation_space(self) -> Box:
        return spaces.view_space(self._game)

    @cached_property
    def action_space(self) -> Space[Any]:
        return spaces.action_space(self._game)

    @cached_property
    def state_space(self) -> Box:
        return spaces.state_space(self._game)

    @property
    def threads(self) -> int:
        return self._threads

    @threads.setter
    def threads(self, threads: int) -> None:
        if threads != self._threads:
            self._threads = whole_number("threads", threads, 1, MAX_THREADS)
            self.close()
            self._bind()

    @property
    def seeds(self) -> NDArray[np.uint64]:
        """(N,): row `i` plays the games of an AEC env after `reset(seed=seeds[i])`.

        That holds whatever the size of the batch and the number of threads.
        """
        return self._seeds.copy()

    def _seed(self, seed: Seeds, rows: Any) -> None:
        self._seeds[rows] = seeds = game_seeds(seed, self.num_envs)[rows]
        self._buffers.states["rng"][rows] = streams_of(seeds, Purpose.GAME)
        self._buffers.samplers["rng"][rows] = streams_of(seeds, Purpose.SAMPLER)

    def reset(self, seed: Seeds = None, where: Any = None) -> Step:
        """Starts new games, and returns their first `Step`.

        Args:
            seed: One number, or a list with one a game. With `None` the random streams go on.
            where: N booleans that choose the games to restart; by default all.
        """
        if where is None:
            where = np.ones(self._shape, dtype=bool)
        else:
            self._require_games()
            where = flags("where", where, self.num_envs)
        if seed is not None:
            self._seed(seed, where)
        self._started = True
        return self._start(Command.DEAL, where)

    def resume(self, records: NDArray[Any]) -> Step:
        """Takes over games from the `records` of envs or batches with the same options.

        They repeat until the batch is full, and each row keeps its own random stream.
        """
        given, states = imported(self._game, records), self._buffers.states
        own_streams = states["rng"].copy()
        np.take(as_bytes(given), np.arange(len(states)), axis=0, out=as_bytes(states), mode="wrap")
        states["rng"], states["acted"] = own_streams, 0
        self._started, self._episode_keys = True, None
        return self._start(Command.SETTLE, np.ones(self._shape, dtype=bool))

    def step(self, actions: Any, where: Any = None) -> Step:
        """Plays one action in each game, and returns the `Step`. A refused action changes no game.

        Args:
            actions: N integers, or an (N, components) array of continuous actions.
            where: N booleans. A game stands still, and ignores its action, where this is false or
                while it waits for a reset.
        """
        if not self._started:
            self._require_games()
        buffers, moving = self._buffers, _EVERYWHERE
        if where is not None or not self._autoreset:
            moving = buffers.states["status"] == Status.LIVE
            moving &= where is None or flags("where", where, self.num_envs)
        if self._continuous:
            buffers.vectors[:] = moves.checked_vectors(
                self._game, actions, self.num_envs, where=moving
            )
            buffers.actions[:] = np.where(moving, _VECTOR, _HOLD) if len(moving) else _VECTOR
        else:
            given = actions
            # The kernel is compiled for one type of array: the one that `sample` returns.
            if not (
                type(actions) is np.ndarray
                and actions.dtype is _INT64
                and actions.shape == self._shape
                and actions.flags.carray
            ):
                given = moves.as_array(actions, self._shape, whole=True)
                actions = np.array(given, dtype=_INT64)
            refused = self._accept(
                actions, moving, buffers.legal, self._total, self._lenient, buffers.actions
            )
            if refused >= 0:
                raise self._refusal(refused, int(given[refused]))
        if self._histories is None:
            return self._run()
        for row in np.flatnonzero(buffers.actions != _HOLD).tolist():
            move = tuple(buffers.vectors[row].tolist()) if self._continuous else actions.item(row)
            self._histories[row].moves.append(move)
        self._run()
        return self._restart_ended()

    def _refusal(self, index: int, action: int) -> ActionError:
        try:
            moves.checked_index(self._game, action)
        except ActionError as out_of_range:
            return ActionError(f"game {index}: {out_of_range}")
        cause = moves.illegal_in_words(self._game, self._buffers.states[index], action)
        return ActionError(f"game {index}: {cause}")

    def _run(self) -> Step:
        self._thread_pool.step()
        self._sample_is_ready = not self._continuous
        return self._step

    def _start(self, command: Command, where: NDArray[np.bool_]) -> Step:
        states = self._buffers.states
        self._buffers.actions[:] = np.where(where, int(command), _HOLD)
        if self._histories is None:
            return self._run()
        for row in np.flatnonzero(where).tolist():
            self._histories[row] = History(self._game, states[row : row + 1], command)
        self._run()
        return self._restart_ended()

    def _restart_ended(self) -> Step:
        """What the kernel does itself where no histories are kept."""
        buffers = self._buffers
        if self._autoreset and (ended := buffers.states["status"] != Status.LIVE).any():
            outputs = buffers.rewards, buffers.terminated, buffers.truncated
            earlier = [array.copy() for array in outputs]
            self._start(Command.DEAL, ended)
            for array, kept in zip(outputs, earlier, strict=True):
                array += kept
        return self._step

    def last(self) -> Step:
        """Returns the `Step` that the batch stands at, which a copy needs before its first step."""
        self._require_games()
        return self._step

    def sample(self) -> NDArray[Any]:
        """Returns a new array with a uniformly random legal action for each game."""
        buffers = self._buffers
        if self._sample_is_ready:
            self._sample_is_ready = False
            ready: NDArray[Any] = buffers.sampled.copy()
            return ready
        self._require_games()
        if self._continuous:
            vectors: NDArray[Any] = np.empty_like(buffers.vectors)
            self._game.rules.compiled(batch_step.sample_vectors)(buffers.samplers, vectors)
            return vectors
        actions = np.empty(self._shape, _INT64)
        sample = self._game.rules.compiled(batch_step.sample)
        sample(buffers.legal, buffers.samplers, self._total, actions)
        return actions

    def playout(self, decisions: int) -> int:
        """Plays that many uniformly random `decisions` in each game, without making observations.

        Returns:
            How many games ended. `last()` then shows the positions reached and, without
            `autoreset`, all the rewards paid on the way.
        """
        self._require_games()
        decisions, buffers = whole_number("decisions", decisions, 0, 2**31 - 1), self._buffers
        if self._histories is not None:
            raise OptionError("playout keeps no history; step(sample()), or leave history off")
        playout = self._game.rules.compiled(batch_step.playout)
        ended = self._thread_pool.map(
            lambda i, j: playout(i, j, buffers, decisions), self.num_envs, 1
        )
        paid = buffers.rewards.copy()
        self._start(Command.SETTLE, np.ones(self._shape, dtype=bool))
        if not self._autoreset:
            buffers.rewards[:] = paid
        return int(sum(ended))

    def close(self) -> None:
        """Stops the helper threads; a later step starts them again."""
        self._thread_pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _require_games(self) -> None:
        if not self._started:
            raise OrderError("there are no games yet; call reset() first")
