"""Any game as a batch that steps in compiled code: `stepping` plays it, in its `buffers`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core import seat_view
from touchline.envs.core.aec import GameEnv, env_at
from touchline.envs.core.batch.stepping import MAX_ENVS, Step, Stepping
from touchline.envs.core.compiled import batch_step, gather
from touchline.envs.core.game import AnyGame, copy_of, read_only
from touchline.envs.core.history import Recall, ViewSource
from touchline.envs.core.records import exported
from touchline.envs.core.seeding import Purpose, Seeds, episode_keys, game_seeds
from touchline.envs.core.support.validation import indices, whole_number
from touchline.envs.core.thread_pool import ThreadPool

__all__ = ["Batch", "Step", "determinized"]
_NO_SEEDS = np.empty(0, dtype=np.uint64)
_PURPOSES = int(Purpose.DETERMINIZE), int(Purpose.SAMPLER)


class Batch(Stepping):
    """A vectorised environment: many games that step together in compiled code.

    A game module's `batch()` makes one. It serves one caller at a time.

    Args:
        game: A game with its options, from `GAME.with_options(...)`.
        num_envs: How many games it holds.
        seed: One number, from which each game gets a seed of its own, or a list with one a game.
        threads: How many threads share the work. The games do not depend on it.
        autoreset: Whether a game restarts in the step that ends it. Otherwise it waits.
        history: Whether to keep each game's moves, which histories and information states need.
    """

    def observe(self, seats: Any) -> NDArray[Any]:
        """Returns new (N, observation) views for `seats`: one seat, or one seat for each game."""
        self._require_games()
        game, states = self._game, self._buffers.states
        seats = indices("seats", seats, game.seats, self.num_envs)
        views: NDArray[Any] = np.empty_like(self._buffers.observation)
        observe, no_masks = game.rules.compiled(gather.observe), self._buffers.masks[:0]
        self._thread_pool.map(
            lambda i, j: observe(i, j, states, seats, views, no_masks), len(views)
        )
        return views

    def state(self) -> NDArray[Any]:
        """Returns a new (N, state) array of each game's `state()`, in the observation's dtype."""
        self._require_games()
        return seat_view.whole_states(self._game, self._buffers.states, self._thread_pool)

    @property
    def records(self) -> NDArray[Any]:
        """A copy of the true state of every game, hidden cards included, to read only."""
        return read_only(exported(self._game, self._buffers.states))

    def env(self, index: int, render_mode: str | None = None, viewer: str | None = None) -> GameEnv:
        """Returns a copy of game `index` as an AEC env, to describe, draw or play on."""
        self._require_games()
        index = whole_number("index", index, 0, self.num_envs - 1)
        history = self._histories and self._histories[index].copy()
        states = self._buffers.states[index : index + 1]
        return env_at(self._game, states, render_mode, viewer, history or None)

    def clone(self, rows: Any = None) -> "Batch":
        """Returns a new batch with copies of the games `rows`, which may repeat; by default all."""
        self._require_games()
        rows = indices("rows", range(self.num_envs) if rows is None else rows, self.num_envs)
        twin = self._like(len(rows))
        twin._fill(self._buffers.states, rows, _NO_SEEDS, self._thread_pool)
        twin._buffers.samplers[:] = self._buffers.samplers[rows]
        twin._buffers.sampled[:] = self._buffers.sampled[rows]
        twin._sample_is_ready, twin._seeds = self._sample_is_ready, self._seeds[rows]
        if self._histories is not None:
            twin._histories = [self._histories[row].copy() for row in rows.tolist()]
        return twin

    def determinize(self, copies: int = 1, seed: Seeds = None) -> "Batch":
        """Deals again all that the seat to act cannot see, `copies` times a game, for search.

        Returns:
            A new batch, whose game `j` is `env(j // copies).determinize(agent, seeds[j])`. Those
            `seeds` are the new batch's own, and follow from `seed`.
        """
        self._require_games()
        recall = self._recall()
        return determinized(
            self._game,
            self._buffers.states,
            copies,
            lambda copies: game_seeds(seed, copies * self.num_envs),
            self._threads,
            self._autoreset,
            recall,
            self._thread_pool,
        )

    def _like(self, size: int) -> "Batch":
        twin, history = object.__new__(Batch), self._histories is not None
        twin._set_up(self._game, size, self._threads, self._autoreset, history, for_copies=True)
        return twin

    def _fill(self, source: NDArray[Any], rows: Any, seeds: Any, pool: ThreadPool) -> None:
        copy_games, buffers = self._game.rules.compiled(batch_step.copy_games), self._buffers
        pool.map(lambda i, j: copy_games(i, j, buffers, source, rows, seeds, _PURPOSES), len(rows))
        self._started, self._sample_is_ready = True, not self._continuous

    def _recall(self) -> Callable[[int], Recall] | None:
        """Each game's history up to now, by its row."""
        if self._histories is None:
            return None
        states, histories = copy_of(self._buffers.states), enumerate(self._histories)
        return [Recall(h, len(h.moves), states[row : row + 1]) for row, h in histories].__getitem__

    def _decisions(self) -> ViewSource:
        self._require_games()
        if self._episode_keys is None:
            self._episode_keys = episode_keys(self.num_envs)
        return ViewSource(copy_of(self._buffers.states), self._episode_keys, self._recall())


def determinized(
    game: AnyGame,
    states: NDArray[Any],
    copies: int,
    seeds_for: Callable[[int], NDArray[np.uint64]],
    threads: int,
    autoreset: bool,
    recall: Callable[[int], Recall] | None = None,
    pool: ThreadPool | None = None,
) -> Batch:
    """A batch of `copies` of each state, dealt again for its seat to act.

    `seeds_for` is asked for the copies' seeds once their number is known to fit in memory.
    """
    copies = whole_number("copies", copies, 1, MAX_ENVS // len(states))
    size, batch = copies * len(states), object.__new__(Batch)
    batch._set_up(game, size, threads, autoreset, recall is not None, for_copies=True)
    batch._seeds = seeds = seeds_for(copies)
    rows, own = np.arange(len(states)).repeat(copies), batch._buffers.states
    batch._fill(states, rows, seeds, pool or batch._thread_pool)
    if recall is not None:
        batch._histories = [
            recall(row).determinized(int(states["seat"][row]), own[index : index + 1])
            for index, row in enumerate(rows.tolist())
        ]
    return batch
