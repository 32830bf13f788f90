"""A learner's seats under Gymnasium's rules for seeds, resets, time limits and bad actions."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.registry import load_agent
from touchline.agents.registry.versions import game_for
from touchline.agents.running.answers import Answer, checked_actions
from touchline.agents.running.learner_seats import LearnerSeats
from touchline.agents.running.runner import Rows
from touchline.agents.single_seat.illegal import IllegalActions
from touchline.agents.single_seat.seeds import SlotSeeds, low_bits
from touchline.agents.views import Agent
from touchline.envs.core import moves
from touchline.envs.core.batch.buffers import check_memory
from touchline.envs.core.batch.stepping import MAX_ENVS
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.errors import OptionError, OrderError
from touchline.envs.core.game import AnyGame, Game
from touchline.envs.core.position import load_position
from touchline.envs.core.records import exported, take
from touchline.envs.core.seeding import Purpose, checked_seed, streams
from touchline.envs.core.support.validation import whole_number

Opponents = str | Agent | Sequence[str | Agent]
_NO_LIMIT = 2**63 - 1
_FINISHED, _TRUNCATED = int(Status.FINISHED), int(Status.TRUNCATED)


class Slots(LearnerSeats):
    """Each slot is one seat's trajectory. Slot `i` depends on `seed + i` alone.

    With `lenient`, a random action replaces the learner's illegal one, though an opponent's raises.
    Kernels trust its arrays, so the envs keep it private.
    """

    def __init__(
        self,
        game: AnyGame,
        size: int,
        opponent: Opponents,
        seat: int | None,
        max_episode_steps: int | None = None,
        lenient: bool = False,
    ) -> None:
        size = whole_number("num_envs", size, 1, MAX_ENVS)
        check_memory(game, size)
        named: Sequence[Any] = opponent if isinstance(opponent, list | tuple) else [opponent]
        limit = _NO_LIMIT if max_episode_steps in (None, -1) else max_episode_steps
        self._limit = whole_number("max_episode_steps", limit, 1, _NO_LIMIT)
        seat = None if seat is None else whole_number("seat", seat, 0, game.seats - 1)
        super().__init__(game, size, [load_agent(one, game) for one in named], seat)
        self.lengths = np.zeros(size, dtype=np.int64)
        self.seeds, self.illegal = SlotSeeds(size), IllegalActions(size, warn=lenient)
        self._lenient = lenient
        # Also after an opponent has raised: the mask would be the opponent's, and show its cards.
        self._needs_reset = np.ones(size, dtype=bool)
        seeds = self.everyone.astype(np.uint64) + np.uint64(checked_seed(None))
        self.seeds.note(self.everyone, seeds)
        self.seed(self.everyone, seeds)

    @classmethod
    def for_env(
        cls,
        game: str | AnyGame,
        options: dict[str, Any],
        size: int,
        opponent: Opponents,
        seat: int | None,
        max_episode_steps: int | None = None,
    ) -> Self:
        """From an env's arguments. Gymnasium's checker knows nothing of masks, so a game that is
        named without `on_illegal` is lenient.
        """
        if isinstance(game, Game):
            if options:
                raise OptionError(f"give a game's name with options such as {next(iter(options))}")
            return cls(game, size, opponent, seat, max_episode_steps)
        opponents = opponent if isinstance(opponent, list | tuple) else [opponent]
        made = game_for(game, opponents).with_options(**options)
        lenient = "on_illegal" not in made.config.model_fields_set
        return cls(made, size, opponent, seat, max_episode_steps, lenient)

    def reset(self, rows: Rows, seeds: Sequence[Any], options: Sequence[Any]) -> None:
        """Gymnasium's `reset` in each of `rows`. `seeds` and checked `options` go by row."""
        slots = rows.tolist()
        given = {
            r: low_bits(seed) for r, seed in zip(slots, seeds, strict=True) if seed is not None
        }
        fresh = self.seeds.draw(row for row in slots if row not in given) | given
        starts = {
            row: self._loaded(own["position"], row, fresh.get(row))
            for row, own in zip(slots, options, strict=True)
            if "position" in own
        }
        self.seeds.note(list(given), np.array(list(given.values()), dtype=np.uint64))
        self.seed(list(fresh), list(fresh.values()))
        self.start(rows, starts)

    def restart(self, rows: Rows) -> None:
        """`reset` with no seeds and no options."""
        drawn = self.seeds.draw(rows)
        self.seed(list(drawn), list(drawn.values()))
        self.start(rows, {})

    def _loaded(self, position: object, row: int, seed: int | None) -> NDArray[Any]:
        own = self.runner.states["rng"][row]
        return load_position(
            self.game, position, own if seed is None else streams(seed, 1, Purpose.GAME)[0]
        )

    def start(self, rows: Rows, positions: Mapping[int, NDArray[Any]]) -> None:
        self._needs_reset[rows], self.lengths[rows] = True, 0
        self.illegal.clear(rows)
        super().start(rows, positions)
        self._needs_reset[rows] = False

    @property
    def ended(self) -> NDArray[np.bool_]:
        return self.runner.over | (self.lengths >= self._limit)

    @property
    def terminated(self) -> NDArray[np.bool_]:
        terminated: NDArray[np.bool_] = self.runner.states["status"] == _FINISHED
        return terminated

    @property
    def truncated(self) -> NDArray[np.bool_]:
        """By the game's `max_steps`, or as `TimeLimit` would by `max_episode_steps`."""
        truncated: NDArray[np.bool_] = self.runner.states["status"] == _TRUNCATED
        return truncated | (self.lengths >= self._limit)

    def has_ended(self, row: int) -> tuple[bool, bool]:
        """`terminated` and `truncated` of one game, in Python's own numbers for speed."""
        status = self.runner.states["status"].item(row)
        return status == _FINISHED, status == _TRUNCATED or self.lengths.item(row) >= self._limit

    def play(self, actions: Any) -> NDArray[np.float64]:
        """Play an action in each live game, then the opponents' moves; returns what they paid.

        The action for a game that has ended may be anything.
        """
        self.require_games(self.everyone)
        ended = self.ended
        if np.count_nonzero(ended):
            actions = _with_zeros(self.game, actions, ended)
        live = (~ended).nonzero()[0]
        actions = checked_actions(self.game, actions, len(ended))[live]
        if self.game.vector:
            self.runner.submit(live, actions)
        else:
            self._submit(live, actions.astype(np.int64, copy=False))
        return self._step(slice(None))

    def play_one(self, row: int, action: Any) -> float:
        """`play` in one game, while the others stand still."""
        slot = slice(row, row + 1)
        self.require_games(rows := self.everyone[slot])
        if any(self.has_ended(row)):
            raise OrderError("the game is over; call reset()")
        if self.game.vector:
            self.runner.submit(rows, np.array([moves.checked_vectors(self.game, action)]))
        else:
            self._submit_one(row, moves.checked_index(self.game, action))
        return self._step(slot).item()

    def play_answer(self, rows: Rows, answer: Answer) -> NDArray[np.float64]:
        """`play` for an agent's answer in the live games `rows`. Misread words may forfeit."""
        self.runner.submit_answer(rows, answer)
        return self._step(slice(None))

    def _submit(self, rows: Rows, actions: NDArray[np.int64]) -> None:
        """Count and queue discrete actions. The kernel replaces an illegal one that reaches it."""
        illegal = self.runner.outside_mask(rows, actions)
        if len(illegal) and not self._lenient:
            self.runner.submit(rows, actions)  # which refuses it under on_illegal="raise"
        self.illegal.note(rows, illegal)
        self.runner.queue(rows, actions)

    def _submit_one(self, row: int, action: int) -> None:
        """`_submit` in Python's own numbers, as arrays of one would slow a step by a tenth."""
        illegal = self.runner.states["legal"].item(row, action >> 6) >> (action & 63) & 1 == 0
        if illegal and not self._lenient:
            self.runner.submit(np.array([row]), np.array([action]))
        self.illegal.note_one(row, illegal)
        self.runner.queue(row, action)

    def _step(self, slots: slice) -> NDArray[np.float64]:
        self._needs_reset[slots] = True
        rewards, _ = self.go_on(slots)
        self._needs_reset[slots] = False
        self.lengths[slots] += 1
        return rewards

    def look(self, rows: Rows) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """The learner's views and masks, in new arrays.

        Once a game is over its mask is all ones. A vector env asks for one more action, and an
        empty mask makes NaN in a softmax.
        """
        self.require_games(rows)
        some = slice(None) if rows is self.everyone else rows
        observation, masks = self.runner.look(self.seat[rows], some)
        if np.count_nonzero(over := self.runner.over[rows]):
            masks[over] = 1
        return observation, masks

    def records(self, rows: Rows) -> NDArray[Any]:
        self.require_games(rows)
        return exported(self.game, take(self.runner.states, rows))

    def require_games(self, rows: Rows) -> None:
        if np.count_nonzero(self._needs_reset[rows]):
            raise OrderError("there is no game in progress; call reset()")


def _with_zeros(game: AnyGame, actions: Any, ended: NDArray[np.bool_]) -> Any:
    zero = np.zeros(len(game.vector) or (), dtype=np.int8)
    if isinstance(actions, np.ndarray) and actions.dtype == object:
        actions = actions.tolist()
    if isinstance(actions, list | tuple) and len(actions) == len(ended):
        return [zero if over else action for over, action in zip(ended, actions, strict=True)]
    actions = moves.as_array(actions, ended.shape + zero.shape, whole=not game.vector).copy()
    actions[ended] = zero
    return actions
