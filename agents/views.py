"""The agent protocol: views and masks in, actions out."""

import copy
import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running import drivers
from touchline.agents.running.move_log import MoveLog
from touchline.envs.core import moves, seat_view
from touchline.envs.core.aec import GameEnv, env_at
from touchline.envs.core.batch import Batch, determinized
from touchline.envs.core.compiled import gather, single_step
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.errors import ActionError, OptionError, quoted
from touchline.envs.core.game import AnyGame, copy_of
from touchline.envs.core.history import Recall
from touchline.envs.core.records import as_bytes, exported, take
from touchline.envs.core.seeding import (
    Purpose,
    Seeds,
    checked_seed,
    episode_keys,
    episode_numbers,
    game_seeds,
    luck,
    streams,
)
from touchline.envs.core.support.validation import array_of, flag, flags, whole_number
from touchline.envs.core.text import replies
from touchline.envs.core.thread_pool import ONE_THREAD, Threads


def room_for(game: AnyGame, size: int) -> tuple[NDArray[Any], NDArray[Any]]:
    observation = np.empty((size, game.layout.size(game.seats)), dtype=game.layout.dtype)
    return observation, np.empty(size, dtype=game.mask_dtype)


def flat_masks(game: AnyGame, masks: NDArray[Any]) -> NDArray[np.int8]:
    return masks["legal"][:, :0] if game.vector else masks["legal"]


def look(
    game: AnyGame, states: NDArray[Any], seats: NDArray[np.int64], threads: Threads = ONE_THREAD
) -> tuple[NDArray[Any], NDArray[np.int8]]:
    """The views of `seats` in `states`, and the masks of those games' seats to act."""
    observation, masks = room_for(game, len(states))
    observe = game.rules.compiled(gather.observe)
    threads.map(lambda i, j: observe(i, j, states, seats, observation, masks), len(states))
    return observation, flat_masks(game, masks)


class NoHistoryError(OptionError):
    """These decisions came without the moves that led to them."""


class Views:
    """A batch of decisions for one agent. Each row holds only what that seat may know.

    Attributes:
        observation: The flat observation of each row.
        action_mask: For each row, 1 for each legal action. It is empty with continuous actions.
        seat: The seat that is to act in each row.
        seeds: 64 random bits for each row. An agent that takes its randomness from them plays the
            same game however the decisions are batched.
        clock: The seconds that each row's seat has left, in a tournament with a `game_clock`.
    """

    clock: NDArray[np.float64] | None = None

    def __init__(
        self,
        game: AnyGame,
        records: NDArray[Any],
        rows: NDArray[np.int64],
        seeds: NDArray[np.uint64],
        keys: NDArray[np.uint64] | None = None,
        recall: Callable[[int], Recall] | MoveLog | None = None,
    ) -> None:
        # The public arrays are the agent's to change, so the methods work from private copies.
        size, self.__rows = len(rows), np.array(rows, dtype=np.int64)
        self.__game, self.__keys, self.__past_of = game, keys, recall
        self.__states = np.empty(size, records.dtype)
        self.seeds, self.seat = seeds, np.empty(size, dtype=np.int64)
        self.observation, masks = room_for(game, size)
        gather_views = game.rules.compiled(drivers.gather_views)
        if not gather_views(
            records, self.__rows, self.__states, self.seat, self.observation, masks
        ):
            raise OptionError(f"rows must be from 0 to {len(records) - 1:,}, not {quoted(rows)}")
        self.action_mask = flat_masks(game, masks)

    @classmethod
    def of(cls, env: GameEnv | Batch, seed: int | None = None, where: Any = None) -> "Views":
        """The decision that an AEC env waits for, or a row for each game of a batch.

        A game that has ended and waits shows a stand-in deal, so that any agent can answer; `step`
        ignores that answer.

        Args:
            env: An AEC env or a batch.
            seed: Fixes `seeds`. Give each call its own, or none.
            where: A flag for each game of a batch; the others are left out.
        """
        env = getattr(env, "unwrapped", env)
        if not isinstance(env, GameEnv | Batch):
            raise OptionError(
                f"Views.of takes one of Touchline's AEC envs or batches, not {quoted(env)}"
            )
        states, keys, recall = env._decisions()
        size = len(states)
        rows = np.arange(size) if where is None else np.flatnonzero(flags("where", where, size))
        if not len(rows):
            raise OptionError("where leaves no game to decide in")
        if (ended := states["status"] != Status.LIVE).any():
            stand_in = _stand_in(env.game)
            as_bytes(states)[ended] = as_bytes(stand_in.states)
            keys = np.where(ended, episode_keys(size), keys)
            recall = recall and functools.partial(_either, ended, stand_in, recall)
        seeds = luck(checked_seed(seed), range(size), 1, "views")[rows, 0]
        return cls(env.game, states, rows, seeds, keys, recall)

    def __len__(self) -> int:
        return len(self.__states)

    def __getitem__(self, rows: Any) -> "Views":
        """Some of the decisions, by a number, numbers, flags or a slice, as in `views[rows]`."""
        chosen, part = np.arange(len(self))[rows].ravel(), copy.copy(self)
        part.__rows, part.__states = self.__rows[chosen], take(self.__states, chosen)
        for name in "observation", "action_mask", "seat", "seeds", "clock", "episode", "first":
            if (whole := getattr(self, name)) is not None:
                setattr(part, name, whole[chosen])
        return part

    @property
    def game(self) -> AnyGame:
        return self.__game

    @functools.cached_property
    def episode(self) -> NDArray[np.int64]:
        """A number for each row that stays with one seat through one game, to keep memory by.

        It is drawn at random and differs between runs, so it is a key and no source of chance.
        """
        keys = episode_keys(len(self)) if self.__keys is None else self.__keys[self.__rows]
        return episode_numbers(keys, self.__states)

    @functools.cached_property
    def first(self) -> NDArray[np.bool_]:
        """For each row, whether this is the first decision of its episode."""
        return np.asarray(self.__states["acted"] >> self.__states["seat"] & 1 == 0)

    def decode(self) -> View:
        """The observations as named sections."""
        return self.game.layout.decode(self.observation, self.game.seats)

    def __at(self, index: int) -> tuple[int, NDArray[Any], int]:
        """The game's row among its owner's, its state, and the seat to act."""
        index = whole_number("index", index, -len(self), len(self) - 1)
        state = take(self.__states, [index])
        return int(self.__rows[index]), state, int(state["seat"][0])

    def __past(self, row: int, state: NDArray[Any]) -> Recall:
        if self.__past_of is None or self.__keys is None:
            raise NoHistoryError("a batch keeps its games' histories only with batch(history=True)")
        if isinstance(self.__past_of, MoveLog):
            return self.__past_of.recall(self.game, row, int(self.__keys[row]), state)
        return self.__past_of(row)

    def describe(self, index: int, since_last_decision: bool = False, compact: bool = False) -> str:
        """One view and its legal moves in words, with the last eight events or all since.

        A `compact` one has few tokens, and is explained by a compact text env's `system_prompt`.
        """
        row, state, seat = self.__at(index)
        news = self.__past(row, state).news(seat) if since_last_decision else None
        in_words = seat_view.describe_compactly if compact else seat_view.describe
        return in_words(self.game, state, seat, news)

    def parse_action(self, index: int, text: str) -> int | NDArray[np.float32]:
        """The action that a reply chooses in one row, as `env.parse_action` reads it."""
        action = replies.parse_action(self.game, text, self.__at(index)[1])
        if isinstance(action, moves.Freehand):
            raise ActionError(f"{quoted(text)} is a vector, and these actions are discrete")
        return action

    def _random_action(self, index: int, seed: int) -> Any:
        rng = np.random.default_rng(seed)
        if self.game.vector:
            return rng.uniform(-1, 1, len(self.game.vector))
        return rng.choice(members(self.__states["legal"][index]))

    def history(self, index: int) -> list[str]:
        """All that this row's seat has seen and done since the deal, as lines of text."""
        row, state, seat = self.__at(index)
        return self.__past(row, state).lines(seat)

    def information_state(self, index: int) -> str:
        """This row's key with perfect recall, as `env.information_state` gives it."""
        row, state, seat = self.__at(index)
        return self.__past(row, state).key(seat)

    def worlds(self) -> NDArray[Any]:
        """For compiled agents: each game's record with the unseen cards dealt again."""
        return exported(self.game, determinized_states(self)[0])

    def determinize(self, index: int, seed: int | None = None) -> GameEnv:
        """An env to search in: the game of row `index`, with the unseen cards dealt again."""
        row, state, seat = self.__at(index)
        world = copy_of(state)
        world["rng"] = streams(seed, 1, Purpose.DETERMINIZE)
        self.game.rules.compiled(single_step.redeal)(world, seat)
        past = self.__past(row, state).determinized(seat, world) if self.__past_of else None
        return env_at(self.game, world, history=past)

    def batch(
        self,
        copies: int = 1,
        seed: Seeds = None,
        threads: int = 1,
        autoreset: bool = False,
        history: bool = False,
    ) -> Batch:
        """A batch to search in: each row's `copies` side by side, the unseen cards dealt again.

        Args:
            copies: How many determinizations to make of each row.
            seed: One seed, or one for each copy. With none, a row's copies follow its own `seeds`.
            threads: How many threads step the batch.
            autoreset: Whether a copy that ends is dealt anew.
            history: Whether the copies recall their row's past.
        """

        def seeds(copies: int) -> NDArray[np.uint64]:
            if seed is not None:
                return game_seeds(seed, copies * len(self))
            return np.add.outer(checked_seeds(self), np.arange(copies, dtype=np.uint64)).ravel()

        recall = None
        if flag("history", history):
            recall = [self.__past(*self.__at(index)[:2]) for index in range(len(self))].__getitem__
        return determinized(self.game, self.__states, copies, seeds, threads, autoreset, recall)

    def _redealt(self, seeds: NDArray[np.uint64]) -> NDArray[Any]:
        worlds = np.empty_like(self.__states)
        self.game.rules.compiled(drivers.determinize)(self.__states, seeds, worlds)
        return worlds


def _stand_in(game: AnyGame) -> Recall:
    env = GameEnv(game)
    env.reset(seed=0)
    while env.over:
        env.reset()
    return env._recall()


def _either(
    ended: NDArray[np.bool_], stand_in: Recall, recall: Callable[[int], Recall], row: int
) -> Recall:
    return stand_in if ended[row] else recall(row)


def checked_seeds(views: Views) -> NDArray[np.uint64]:
    """`views.seeds`, which an agent may have replaced, as a kernel needs them."""
    seeds = array_of(views.seeds)
    if seeds.dtype.kind not in "iu" or seeds.shape != (len(views),):
        raise OptionError(
            f"views.seeds must be {len(views):,} whole numbers, not {quoted(views.seeds)}"
        )
    return np.array(seeds, dtype=np.uint64)


def determinized_states(views: Views) -> tuple[NDArray[Any], NDArray[np.uint64]]:
    """For our compiled agents: the `worlds` without their checksums, and the seeds."""
    seeds = checked_seeds(views)
    return views._redealt(seeds), seeds


Agent: TypeAlias = Callable[[Views], Any]
"""Returns an action for each row: a number, a vector for continuous actions, or a move in words."""
