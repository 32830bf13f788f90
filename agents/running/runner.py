"""Many games at once, with an agent in each seat."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.abilities import CompiledTurn, abilities
from touchline.agents.game_agents import with_heuristic
from touchline.agents.running import drivers
from touchline.agents.running.answers import Answer, answer_of
from touchline.agents.running.drivers import NOBODY, Player, RunnerArrays
from touchline.agents.running.move_log import MoveArrays, MoveLog, Question
from touchline.agents.views import Agent, Views
from touchline.envs.core import moves
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.cache import bound_once
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.errors import ActionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import as_bytes, take
from touchline.envs.core.seeding import Purpose, episode_keys
from touchline.envs.core.thread_pool import ONE_THREAD, Threads

Turn = Callable[["Runner", NDArray[np.int64]], object]
"""Queues an action or a forfeit in each of the rows that wait for one agent."""


class Runner:
    """`size` games. Built-in agents and policies move in compiled code, and other agents in bulk.

    Where the agent is `None`, the games wait for the caller to `submit` its actions.
    """

    def __init__(
        self,
        game: AnyGame,
        agents: Sequence[Agent | None],
        size: int,
        threads: Threads = ONE_THREAD,
    ) -> None:
        self.game, self.agents, self._threads = game, list(agents), threads
        players = [abilities(agent).player_in(game) for agent in agents]
        self.arrays = RunnerArrays.empty(game, size, players)
        self.log: list[tuple[NDArray[np.int64], NDArray[Any]]] | None = None
        """Set to a list, it gets the rows and the actions of each `submit`."""
        self.gave_up = np.zeros(size, dtype=bool)
        """The games that `forfeit` ended, which no logged move shows."""
        self._episode_keys, self._moves = episode_keys(size), MoveLog(MoveArrays.empty(game, 0))
        self._compiled: dict[tuple[int, int], Any] = {}
        """The calls that are bound to these arrays, by agent and by a thread's first row."""
        if any(agent is not None and abilities(agent).reads_history for agent in agents):
            self.keep_histories()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": {}, "_threads": ONE_THREAD}

    def keep_histories(self) -> None:
        """Log every move from the next deal on, for agents that may ask for a history."""
        self._moves = MoveLog(MoveArrays.empty(self.game, len(self.arrays.states)))

    @property
    def moves(self) -> MoveArrays:
        """What `keep_histories` has logged."""
        return self._moves.arrays

    @classmethod
    def dealt(
        cls,
        game: AnyGame,
        agents: Sequence[Agent | None],
        seating: NDArray[np.int64],
        deals: NDArray[np.uint64],
        luck: NDArray[np.uint64],
    ) -> Self:
        """A game for each row of `seating`, ready to run."""
        runner = cls(game, agents, len(seating))
        runner.seed(deals, luck)
        runner.deal(slice(None), seating)
        return runner

    def replace(self, number: int, agent: Agent) -> None:
        """Give an agent's seats to another, while no game waits for it."""
        self.agents[number], self.arrays.players[number] = (
            agent,
            abilities(agent).player_in(self.game),
        )
        self._compiled.clear()

    def seed(self, deals: NDArray[np.uint64], luck: NDArray[np.uint64], rows: Any = ...) -> None:
        """`deals` seed the games as `reset(seed=...)` does, and `luck` their agents.

        `luck` has a seed for each game, or a row for each game with a seed for each seat.
        """
        by_seat = np.broadcast_to(luck.T, (self.game.seats, len(luck)))
        self.arrays.states["rng"][rows] = rng.streams_of(deals, Purpose.GAME)
        for seat, seeds in enumerate(by_seat):
            self.arrays.streams["rng"][rows, seat] = rng.streams_of(seeds, Purpose.SEAT + seat)

    def deal(self, rows: NDArray[np.int64] | slice, seating: NDArray[np.int64]) -> None:
        """Queue new games, with the agent numbers of `seating` in their seats."""
        arrays = self.arrays
        arrays.seating[rows], arrays.actions[rows], arrays.earned[rows] = seating, Command.DEAL, 0
        self.gave_up[rows] = False

    def draw_seeds(self, rows: NDArray[np.int64], seats: NDArray[np.int64]) -> NDArray[np.uint64]:
        """The seeds of these seats' next decisions."""
        seeds = np.empty(len(rows), dtype=np.uint64)
        self.game.rules.compiled(drivers.draw_seeds)(self.arrays.streams, rows, seats, seeds)
        return seeds

    def start_at(self, row: int, start: NDArray[Any]) -> None:
        """Queue one game from a loaded position, in place of its deal."""
        states, key = self.arrays.states, int(self._episode_keys[row])
        start["deals"] = states["deals"][row] + 1  # which makes it a new episode
        as_bytes(states)[row], self.arrays.actions[row] = as_bytes(start)[0], Command.SETTLE
        if len(self._moves.arrays.deals):
            self._moves.positions[key], self._moves.arrays.deals[row] = start, start["deals"][0]
            self._moves.histories.pop(key, None)

    def seeds_to_act(self, rows: NDArray[np.int64]) -> NDArray[np.uint64]:
        return self.draw_seeds(rows, self.arrays.states["seat"][rows].astype(np.int64))

    def views(self, rows: NDArray[np.int64]) -> Views:
        log, seeds = self._moves if len(self._moves.arrays.deals) else None, self.seeds_to_act(rows)
        return Views(self.game, self.arrays.states, rows, seeds, self._episode_keys, log)

    def question(self, rows: NDArray[np.int64], seeds: NDArray[np.uint64]) -> Question:
        """What `views` would hold, for an agent in another process."""
        states = take(self.arrays.states, rows)
        log = self._moves.part(rows, int(states["steps"].max()))
        return Question(as_bytes(states), seeds, self._episode_keys[rows], log)

    def submit(self, rows: NDArray[np.int64], actions: NDArray[Any]) -> None:
        """Queue actions from inside the action space for the next `run`."""
        arrays = self.arrays
        if self.game.config.on_illegal == "raise" and (illegal := self.illegal(rows, actions)):
            raise ActionError(next(iter(illegal.values())))
        if self.game.vector:
            arrays.vectors[rows], arrays.actions[rows] = actions, Command.VECTOR
        else:
            arrays.actions[rows] = actions
        if self.log is not None:
            self.log.append((rows, actions.astype(np.float32 if self.game.vector else np.uint16)))

    def submit_answer(self, rows: NDArray[np.int64], answer: Answer) -> None:
        """As `submit`. A reply that was misread raises or forfeits, as `on_illegal` says."""
        actions, lost = answer.actions, list(answer.misread)
        if lost:
            if self.game.config.on_illegal == "raise":
                raise ActionError(answer.misread[lost[0]])
            self.forfeit(rows[lost])
            rows, actions = np.delete(rows, lost), np.delete(actions, lost, axis=0)
        self.submit(rows, actions)

    def illegal(self, rows: NDArray[np.int64], actions: NDArray[Any]) -> dict[int, str]:
        """The rows whose action is outside the mask, each with the cause in words."""
        if self.game.vector:
            return {}
        games, actions = self.arrays.states, actions.astype(np.int64)
        if self.game.rules.compiled(drivers.all_legal)(games, rows, actions):
            return {}
        refused = games["legal"][rows, actions >> 6] >> (actions & 63) & 1 == 0
        pairs = zip(rows[refused].tolist(), actions[refused].tolist(), strict=True)
        return {row: moves.illegal_in_words(self.game, games[row], one) for row, one in pairs}

    def forfeit(self, rows: NDArray[np.int64]) -> None:
        """Queue the loss of these games by the seats that are to act."""
        self.arrays.actions[rows], self.gave_up[rows] = Command.FORFEIT, True

    def run(self, turns: Mapping[int, Turn] | None = None) -> None:
        """Play until each game is over or waits for the caller, who may give `turns` by agent."""
        asked, size = True, len(self.arrays.states)
        while asked:
            while not all(self._threads.map(self._go_on, size)):
                self._moves.lengthen()
            asked = False
            for number, agent in enumerate(self.agents):
                turn = turns.get(number) if turns else None
                if turn is None and (agent is None or self.arrays.players[number] != Player.PYTHON):
                    continue
                if turn is None and (compiled := abilities(agent).compiled_turn(self.game)):
                    take_turn = partial(self._take_turn, compiled, number)
                    asked |= any(self._threads.map(take_turn, size))
                elif len(rows := np.flatnonzero(self.arrays.waiting == number)):
                    asked = True
                    if turn is not None:
                        turn(self, rows)
                    elif agent is not None:
                        self.submit_answer(rows, answer_of(agent, self.views(rows)))

    def _part(self, start: int, stop: int) -> RunnerArrays:
        part = RunnerArrays(*(array[start:stop] for array in self.arrays))
        return part._replace(players=self.arrays.players)

    def _go_on(self, start: int, stop: int) -> bool:
        log = self._moves.arrays
        if stop - start < len(log.deals):
            log = MoveArrays(*(array[start:stop] for array in log))
        if (NOBODY, start) not in self._compiled:
            part, go_on = self._part(start, stop), with_heuristic(self.game, drivers.go_on)
            self._compiled[NOBODY, start] = partial(bound_once(go_on, part, log), part)
        return bool(self._compiled[NOBODY, start](log))

    def _take_turn(self, turn: CompiledTurn, number: int, start: int, stop: int) -> bool:
        if (number, start) not in self._compiled:
            self._compiled[number, start] = turn(number, self._part(start, stop))
        rows = self._compiled[number, start]()
        if self.log is not None and len(rows):
            self.log.append((rows + start, self.arrays.actions[rows + start].astype(np.uint16)))
        return len(rows) > 0
