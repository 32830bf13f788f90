"""Any game as a batch that steps in compiled code."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core import moves, spaces
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.buffers import allocate
from touchline.envs.core.compiled import batch_step
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.errors import ActionError, OptionError, OrderError
from touchline.envs.core.game import AnyGame, copy_of, read_only
from touchline.envs.core.seeding import Purpose, checked_seed, streams
from touchline.envs.core.thread_pool import ThreadPool
from touchline.envs.core.validation import whole_number

MAX_ENVS = 2**31 - 1
MAX_THREADS = 256
_INT64 = np.dtype(np.int64)


class Step(NamedTuple):
    """A batch's own buffers, which the next call overwrites: copy what you keep.

    The last three are valid in the rows of games that have just ended.
    """

    observation: NDArray[Any]
    """(N, observation): the view of the seat to act, in the new game where one has just ended."""
    action_mask: NDArray[np.int8]
    """(N, actions); no columns with continuous actions."""
    seat: NDArray[np.int64]
    """(N,): the seat to act."""
    rewards: NDArray[np.float64]
    """(N, seats): what this step paid."""
    terminated: NDArray[np.bool_]
    """(N,): whether this step ended the game by its rules."""
    truncated: NDArray[np.bool_]
    """(N,): whether it reached `max_steps`."""
    final_observation: NDArray[Any]
    """(N, seats, observation): every seat's last view."""
    winners: NDArray[np.bool_]
    """(N, seats); none in a draw."""
    ending: NDArray[np.int8]
    """How the game ended; `batch.game.ending_name` gives the words."""


class Batch:
    """`num_envs` games, each restarted in the step that ends it.

    Game `i` is the game that an AEC env plays after `reset(seed=seed + i)`, whatever the size of
    the batch and the number of threads. One batch serves one caller at a time.
    """

    def __init__(
        self, game: AnyGame, num_envs: int = 1, seed: int | None = None, threads: int = 1
    ) -> None:
        self.game = game
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)
        seed = checked_seed(seed)
        self.observation_space = spaces.view_space(game)
        self.action_space = spaces.action_space(game)
        self._buffers = allocate(game, self.num_envs)
        self._started = self._sample_is_ready = False
        self._seed(seed)
        self._bind()

    def _bind(self) -> None:
        game, buffers = self.game, self._buffers
        self._thread_pool = ThreadPool(game.rules.compiled(batch_step.step), buffers, self._threads)
        self._accept = game.rules.compiled(batch_step.accept)
        self._shape, self._total = (self.num_envs,), game.actions.total
        self._continuous = bool(game.vector)
        self._lenient = game.config.on_illegal != "raise"
        masks = buffers.masks.view(np.int8).reshape(self.num_envs, -1)
        outputs = {name: getattr(buffers, name, None) for name in Step._fields}
        outputs["action_mask"] = masks[:, :0] if self._continuous else masks
        self._step = Step(**outputs)  # type: ignore[arg-type]

    def __getstate__(self) -> dict[str, Any]:
        bound = ("_thread_pool", "_accept", "_step")
        return {name: value for name, value in self.__dict__.items() if name not in bound}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._bind()

    @property
    def threads(self) -> int:
        return self._threads

    @threads.setter
    def threads(self, threads: int) -> None:
        if threads != self._threads:
            self._threads = whole_number("threads", threads, 1, MAX_THREADS)
            self.close()
            self._bind()

    def _seed(self, seed: int) -> None:
        self._buffers.states["rng"] = streams(seed, self.num_envs, Purpose.GAME)
        self._buffers.samplers["rng"] = streams(seed, self.num_envs, Purpose.SAMPLER)

    def reset(self, seed: int | None = None) -> Step:
        """Start every game anew. With no seed the streams go on."""
        if seed is not None:
            self._seed(seed)
        self._started = True
        return self._command(Command.DEAL)

    def resume(self, records: NDArray[Any]) -> Step:
        """Take over games from the `records` of envs or batches with the same options.

        They repeat until the batch is full, and each game keeps its own random stream.
        """
        games = self._buffers.states
        if records.dtype != games.dtype or set(records["seats"].tolist()) != {self.game.seats}:
            raise OptionError(f"these are not records of {self.game.name} at this table size")
        own_streams = games["rng"].copy()
        rows = copy_of(records).view(np.uint8).reshape(len(records), -1)
        games.view(np.uint8)[:] = rows[np.arange(self.num_envs) % len(records)].ravel()
        games["rng"] = own_streams
        self._started = True
        return self._command(Command.SETTLE)

    def step(self, actions: Any) -> Step:
        """Play one action in each game. If any is refused, no game changes."""
        if not self._started:
            self._require_games()
        buffers = self._buffers
        if self._continuous:
            buffers.vectors[:] = moves.checked_vectors(self.game, actions, self.num_envs)
            return self._command(Command.VECTOR)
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
        refused = self._accept(actions, buffers.legal, self._total, self._lenient, buffers.actions)
        if refused >= 0:
            raise self._refusal(refused, int(given[refused]))
        self._thread_pool.step()
        self._sample_is_ready = not self._continuous
        return self._step

    def _refusal(self, index: int, action: int) -> ActionError:
        try:
            moves.checked_index(self.game, action)
        except ActionError as out_of_range:
            return ActionError(f"game {index}: {out_of_range}")
        cause = moves.illegal_in_words(self.game, self._buffers.states[index], action)
        return ActionError(f"game {index}: {cause}")

    def _command(self, command: Command) -> Step:
        self._buffers.actions.fill(command)
        self._thread_pool.step()
        self._sample_is_ready = not self._continuous
        return self._step

    def sample(self) -> NDArray[Any]:
        """A new array with a legal action for each game, all equally likely. No game changes."""
        if self._sample_is_ready:
            self._sample_is_ready = False
            ready: NDArray[Any] = self._buffers.sampled.copy()
            return ready
        self._require_games()
        if self._continuous:
            vectors: NDArray[Any] = np.empty_like(self._buffers.vectors)
            self.game.rules.compiled(batch_step.sample_vectors)(self._buffers.samplers, vectors)
            return vectors
        actions = np.empty(self.num_envs, _INT64)
        self.game.rules.compiled(batch_step.sample)(
            self._buffers.legal, self._buffers.samplers, actions
        )
        return actions

    def playout(self, decisions: int) -> int:
        """`step(sample())` that many times, with no observations on the way.

        Returns how many games ended. The buffers then show the positions reached.
        """
        self._require_games()
        decisions = whole_number("decisions", decisions, 0, 2**31 - 1)
        playout = self.game.rules.compiled(batch_step.playout)
        ended = self._thread_pool.map(
            lambda start, stop: playout(self._buffers, start, stop, decisions)
        )
        self._command(Command.SETTLE)
        return int(sum(ended))

    @property
    def records(self) -> NDArray[Any]:
        """The true state of every game, hidden cards included, to read only."""
        return read_only(self._buffers.states)

    def env(self, index: int, render_mode: str | None = None, viewer: str | None = None) -> GameEnv:
        """A copy of game `index` as an AEC env, to describe, draw or play on."""
        self._require_games()
        index = whole_number("index", index, 0, self.num_envs - 1)
        env = GameEnv(self.game, render_mode, viewer)
        env.resume(copy_of(self._buffers.states[index : index + 1]))
        return env

    def close(self) -> None:
        """Stop the helper threads; a later step starts them again."""
        self._thread_pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _require_games(self) -> None:
        if not self._started:
            raise OrderError("there are no games yet; call reset() first")
