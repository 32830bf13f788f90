"""One seat in each of many games, for a learner; other agents fill the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.drivers import NOBODY
from touchline.agents.loading import load_agent
from touchline.agents.runner import Runner
from touchline.agents.versions import game_for
from touchline.agents.views import Agent, checked_actions, look
from touchline.envs.core.aec import GameEnv, env_at
from touchline.envs.core.batch import MAX_ENVS
from touchline.envs.core.buffers import check_memory
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import OptionError, OrderError, PositionError
from touchline.envs.core.game import AnyGame, Game, read_only
from touchline.envs.core.position import load_position
from touchline.envs.core.records import exported, take
from touchline.envs.core.seeding import Purpose, checked_seed, streams
from touchline.envs.core.validation import whole_number

Opponents = str | Agent | Sequence[str | Agent]
Rows = NDArray[np.int64]
_LEARNER = 0
_MOST_REDEALS = 100


def lenient_game(game: str | AnyGame, options: dict[str, Any], opponent: Opponents) -> AnyGame:
    """The game for a single-seat env, where an illegal action is by default a random one.

    Gymnasium's checker and most algorithms know nothing of masks.
    """
    if isinstance(game, Game):
        if options:
            raise OptionError(f"give a game's name with options such as {next(iter(options))}")
        return game
    opponents = opponent if isinstance(opponent, list | tuple) else [opponent]
    made = game_for(game, opponents).with_options(**options)
    if "on_illegal" in made.config.model_fields_set:
        return made
    return type(made)(made.config.model_copy(update={"on_illegal": "random"}))


class LearnerSeats:
    """Each slot is one seat's trajectory. Its opponents move inside `play`, in bulk.

    The seat moves one to the left with every game, unless `seat` fixes it. With several
    opponents, each game draws one for all its other seats. Slot `i` depends on `seed + i` alone.
    """

    def __init__(self, game: AnyGame, size: int, opponent: Opponents, seat: int | None) -> None:
        size = whole_number("num_envs", size, 1, MAX_ENVS)
        check_memory(game, size)
        named: Sequence[Any] = opponent if isinstance(opponent, list | tuple) else [opponent]
        if not named:
            raise OptionError("the list of opponents is empty")
        self.game, self.everyone = game, np.arange(size)
        self.runner = Runner(game, [None, *(load_agent(one, game) for one in named)], size)
        self._fixed = None if seat is None else whole_number("seat", seat, 0, game.seats - 1)
        self.seat = np.zeros(size, dtype=np.int64)
        self._turns = np.zeros(size, dtype=np.uint64)
        self._started = False
        self.seed(None)

    def seed(self, seed: int | None) -> None:
        seeds = self.everyone.astype(np.uint64) + np.uint64(checked_seed(seed))
        self.runner.seed(seeds, luck=seeds)
        self._turns = seeds % np.uint64(self.game.seats)

    def replace_opponent(self, number: int, agent: Agent) -> None:
        """From its next move on, in the games under way too."""
        self.runner.replace(1 + number, agent)

    def _seating(self, rows: Rows) -> NDArray[np.int64]:
        turns, self._turns[rows] = self._turns[rows], self._turns[rows] + np.uint64(1)
        self.seat[rows] = turns % np.uint64(self.game.seats) if self._fixed is None else self._fixed
        drawn = self.runner.draw_seeds(rows, self.seat[rows]) % np.uint64(
            len(self.runner.agents) - 1
        )
        own = np.arange(self.game.seats) == self.seat[rows, None]
        return np.where(own, _LEARNER, 1 + drawn.astype(np.int64)[:, None])

    def restart(self, rows: Rows) -> None:
        """New games, played up to the learner's first decision."""
        self._started = True
        for _ in range(_MOST_REDEALS):
            self.runner.deal(rows, self._seating(rows))
            self.runner.run()
            rows = rows[self.ended[rows]]
            if not len(rows):
                return
        raise OptionError("games end before the learner's first decision; is max_steps too low?")

    def start_from(self, position: object, seed: int | None) -> None:
        """Put the only slot at a position, with the learner to act unless its seat is fixed."""
        arrays = self.runner.arrays
        stream = arrays.states["rng"][0] if seed is None else streams(seed, 1, Purpose.GAME)[0]
        records = load_position(self.game, position, stream)
        if seed is not None:
            self.seed(seed)
        self._turns[:], self._started = records["seat"], True
        self.runner.deal(self.everyone, self._seating(self.everyone))
        self.runner.start_at(records)
        self.runner.run()
        if self.ended[0]:
            raise PositionError("the game ends before the learner's first decision")

    @property
    def ended(self) -> NDArray[np.bool_]:
        ended: NDArray[np.bool_] = self.runner.arrays.waiting == NOBODY
        return ended

    @property
    def truncated(self) -> NDArray[np.bool_]:
        truncated: NDArray[np.bool_] = self.runner.arrays.states["status"] == Status.TRUNCATED
        return truncated

    def play(self, actions: Any) -> NDArray[np.float64]:
        """Play an action in each live game, then the opponents' moves; returns what they paid."""
        self._require_games()
        actions = checked_actions(self.game, actions, len(self.everyone))
        live = np.flatnonzero(~self.ended)
        self.runner.submit(live, actions[live])
        self.runner.run()
        earned = self.runner.arrays.earned
        rewards: NDArray[np.float64] = earned[self.everyone, self.seat]
        earned.fill(0)
        return rewards

    def look(self, rows: Rows) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """The learner's views and masks, in new arrays."""
        self._require_games()
        states = self.runner.arrays.states
        return look(
            self.game, states if rows is self.everyone else take(states, rows), self.seat[rows]
        )

    @property
    def records(self) -> NDArray[Any]:
        self._require_games()
        return read_only(exported(self.game, self.runner.arrays.states))

    def env(self, row: int, render_mode: str | None) -> GameEnv:
        """A copy of one game that renders the learner's view."""
        self._require_games()
        states = self.runner.arrays.states[row : row + 1]
        return env_at(self.game, states, render_mode, seat_name(self.seat[row]))

    def _require_games(self) -> None:
        if not self._started:
            raise OrderError("there is no game yet; call reset() first")
