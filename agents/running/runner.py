"""Many games at once, with an agent in each seat."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.abilities import CompiledTurn, abilities
from touchline.agents.ends import Ends
from touchline.agents.game_agents import with_heuristic
from touchline.agents.running import drivers
from touchline.agents.running.answers import Answer, answer_of
from touchline.agents.running.drivers import NOBODY, Player, RunnerArrays
from touchline.agents.running.move_log import MoveArrays, MoveLog
from touchline.agents.views import Agent, Views, look
from touchline.envs.core import moves
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.cache import bound_once
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.errors import ActionError
from touchline.envs.core.game import AnyGame, read_only
from touchline.envs.core.history import Recall
from touchline.envs.core.records import as_bytes, take
from touchline.envs.core.seeding import Purpose, episode_keys, episode_numbers
from touchline.envs.core.thread_pool import ONE_THREAD, Threads

Rows = NDArray[np.int64]


class Runner:
    """`size` games. Built-in agents and policies move in compiled code, and other agents in bulk.

    Callers queue deals and moves, `run` them, and read the games. Where the agent is `None`, the
    games wait for the caller to `submit` its actions.
    """

    def __init__(
        self,
        game: AnyGame,
        agents: Sequence[Agent | None],
        size: int,
        threads: Threads = ONE_THREAD,
    ) -> None:
        self.game, self.agents, self.size, self._threads = game, list(agents), size, threads
        players = [abilities(agent).player_in(game) for agent in agents]
        self._arrays = RunnerArrays.empty(game, size, players)
        self.log = MoveLog(MoveArrays.empty(game, 0))
        """It has no games until `keep_moves`."""
        self._episode_keys = episode_keys(size)
        self._compiled: dict[tuple[int, int], Any] = {}
        """The calls that are bound to these arrays, by agent and by a thread's first row."""
        self._keep_moves_if_read()

    def _keep_moves_if_read(self) -> None:
        if any(agent is not None and abilities(agent).reads_history for agent in self.agents):
            self.keep_moves()

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"_compiled": {}, "_threads": ONE_THREAD}
        state.pop("states", None)  # its copy would no longer follow the games
        state.pop("_turns", None)
        state.pop("_listeners", None)
        return state

    @classmethod
    def dealt(
        cls,
        game: AnyGame,
        agents: Sequence[Agent | None],
        seating: NDArray[np.int64],
        deals: NDArray[np.uint64],
        luck: NDArray[np.uint64],
    ) -> Self:
        """A game for each row of `seating`, ready to run, and to be played again afterwards.

        That takes a `log`, unless all the agents are built in and so follow from their seeds.
        """
        runner = cls(game, agents, len(seating))
        if Player.PYTHON in runner._arrays.players:
            runner.keep_moves()
        runner.seed(deals, luck)
        runner.deal(slice(None), seating)
        return runner

    def dealt_again(self, game: AnyGame, rows: slice) -> "Runner":
        """The deals of some logged games, with the caller in every seat."""
        streams = self.log.arrays.deal_streams[rows]
        runner = Runner(game, [None], len(streams))
        runner._arrays.states["rng"], runner._arrays.actions[:] = streams, Command.DEAL
        return runner

    def keep_moves(self) -> None:
        """Log every move from the next deal on."""
        if not self.log:
            self.log = MoveLog(MoveArrays.empty(self.game, self.size))

    @cached_property
    def states(self) -> NDArray[Any]:
        """The games' records, to read only. They change as the games go on."""
        return read_only(self._arrays.states)

    @property
    def seating(self) -> NDArray[np.int64]:
        """(games, seats): the number of the agent in each seat."""
        return read_only(self._arrays.seating)

    @property
    def over(self) -> NDArray[np.bool_]:
        over: NDArray[np.bool_] = self._arrays.waiting == NOBODY
        return over

    def look(
        self, seats: Rows, rows: Rows | slice = slice(None)
    ) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """The views of `seats` in these games, and the masks of the seats to act."""
        states = self._arrays.states
        states = take(states, rows) if isinstance(rows, np.ndarray) else states[rows]
        return look(self.game, states, seats, self._threads)

    def take_rewards(self, rows: Rows | slice = slice(None)) -> NDArray[np.float64]:
        """(games, seats): what has been paid since the deal, or since it was last taken."""
        rewards: NDArray[np.float64] = self._arrays.earned[rows].copy()
        self._arrays.earned[rows] = 0
        return rewards

    def set_agents(self, agents: Sequence[Agent | None]) -> None:
        """Change the agents between two runs. Each number that is seated must still have one."""
        players = np.array([abilities(agent).player_in(self.game) for agent in agents], np.int64)
        self.agents, self._arrays = list(agents), self._arrays._replace(players=players)
        self._compiled.clear()
        vars(self).pop("_turns", None)
        vars(self).pop("_listeners", None)
        self._keep_moves_if_read()

    def close(self) -> None:
        for agent in self.agents:
            abilities(agent).close()

    def seed(self, deals: NDArray[np.uint64], luck: NDArray[np.uint64], rows: Any = ...) -> None:
        """`deals` seed the games as `reset(seed=...)` does, and `luck` their agents.

        `luck` has a seed for each game, or a row for each game with a seed for each seat.
        """
        by_seat = np.broadcast_to(luck.T, (self.game.seats, len(luck)))
        self._arrays.states["rng"][rows] = rng.streams_of(deals, Purpose.GAME)
        for seat, seeds in enumerate(by_seat):
            self._arrays.streams["rng"][rows, seat] = rng.streams_of(seeds, Purpose.SEAT + seat)

    def deal(self, rows: Rows | slice, seating: NDArray[np.int64]) -> None:
        """Queue new games, with the agent numbers of `seating` in their seats."""
        arrays = self._arrays
        if self._listeners:
            self._tell_ends(np.arange(self.size)[rows])  # of any that are abandoned
        arrays.seating[rows], arrays.actions[rows], arrays.earned[rows] = seating, Command.DEAL, 0

    def reseat(self, rows: Rows, seating: NDArray[np.int64]) -> None:
        """Change the agents of games that wait for the caller, in all seats but the one to act."""
        self._arrays.seating[rows] = seating

    def draw_seeds(self, rows: Rows, seats: Rows) -> NDArray[np.uint64]:
        """The seeds of these seats' next decisions."""
        seeds = np.empty(len(rows), dtype=np.uint64)
        self.game.rules.compiled(drivers.draw_seeds)(self._arrays.streams, rows, seats, seeds)
        return seeds

    def start_at(self, row: int, start: NDArray[Any]) -> None:
        """Queue one game from a loaded position, in place of its deal."""
        states, key = self._arrays.states, int(self._episode_keys[row])
        start["deals"] = states["deals"][row] + 1  # which makes it a new episode
        as_bytes(states)[row], self._arrays.actions[row] = as_bytes(start)[0], Command.SETTLE
        if self.log:
            self.log.positions[key], self.log.arrays.deals[row] = start, start["deals"][0]
            self.log.histories.pop(key, None)

    def seeds_to_act(self, rows: Rows) -> NDArray[np.uint64]:
        return self.draw_seeds(rows, self._arrays.states["seat"][rows].astype(np.int64))

    def views(self, rows: Rows) -> Views:
        states, seeds = self._arrays.states, self.seeds_to_act(rows)
        return Views(self.game, states, rows, seeds, self._episode_keys, self.log or None)

    def recall(self, row: int) -> Recall:
        """The history of one logged game so far."""
        states = take(self._arrays.states, [row])
        return self.log.recall(self.game, row, int(self._episode_keys[row]), states)

    def queue(self, rows: Rows | int, actions: Any) -> None:
        """Queue actions from inside the action space. An illegal one forfeits or is replaced."""
        if self.game.vector:
            self._arrays.vectors[rows], self._arrays.actions[rows] = actions, Command.VECTOR
        else:
            self._arrays.actions[rows] = actions

    def submit(self, rows: Rows, actions: NDArray[Any]) -> None:
        """As `queue`, but an illegal action raises if `on_illegal` says so."""
        if self.game.config.on_illegal == "raise" and (illegal := self.illegal(rows, actions)):
            raise ActionError(next(iter(illegal.values())))
        self.queue(rows, actions)

    def submit_answer(self, rows: Rows, answer: Answer) -> None:
        """As `submit`. A reply that was misread raises or forfeits, as `on_illegal` says."""
        actions, lost = answer.actions, list(answer.misread)
        if lost:
            if self.game.config.on_illegal == "raise":
                raise ActionError(answer.misread[lost[0]])
            self.forfeit(rows[lost])
            rows, actions = np.delete(rows, lost), np.delete(actions, lost, axis=0)
        self.submit(rows, actions)

    def illegal(self, rows: Rows, actions: NDArray[Any]) -> dict[int, str]:
        """The rows whose action is outside the mask, each with the cause in words."""
        if self.game.vector:
            return {}
        places, games = self.outside_mask(rows, actions.astype(np.int64)), self._arrays.states
        pairs = ((rows.item(place), actions.item(place)) for place in places.tolist())
        return {row: moves.illegal_in_words(self.game, games[row], one) for row, one in pairs}

    def outside_mask(self, rows: Rows, actions: NDArray[np.int64]) -> Rows:
        """The places in `actions` of those that are illegal."""
        games = self._arrays.states
        if self.game.rules.compiled(drivers.all_legal)(games, rows, actions):
            return rows[:0]
        return np.flatnonzero(games["legal"][rows, actions >> 6] >> (actions & 63) & 1 == 0)

    def forfeit(self, rows: Rows) -> None:
        """Queue the loss of these games by the seats that are to act."""
        self._arrays.actions[rows] = Command.FORFEIT

    def run(self) -> None:
        """Play until each game is over or waits for the caller."""
        asked, size = True, self.size
        while asked:
            while not all(self._threads.map(self._go_on, size)):
                self.log.lengthen()
            asked = False
            for number, (agent, compiled) in self._turns.items():
                if compiled:
                    asked |= any(
                        self._threads.map(partial(self._take_turn, compiled, number), size)
                    )
                elif len(rows := np.flatnonzero(self._arrays.waiting == number)):
                    asked = True
                    self.submit_answer(rows, answer_of(agent, self.views(rows)))
        if self._listeners:
            self._tell_ends(np.flatnonzero(self.over))

    @cached_property
    def _listeners(self) -> list[int]:
        return [number for number, agent in enumerate(self.agents) if abilities(agent).hears_ends]

    @cached_property
    def _told(self) -> NDArray[np.uint32]:
        """For each row, the last of its deals whose end the agents have heard of."""
        return np.zeros(self.size, dtype=np.uint32)

    def _tell_ends(self, rows: Rows) -> None:
        deals = self._arrays.states["deals"]
        if not len(rows := rows[deals[rows] != self._told[rows]]):
            return
        self._told[rows] = deals[rows]
        for number in self._listeners:
            places, seats = np.nonzero(self._arrays.seating[rows] == number)
            if len(places):
                states, keys = take(self._arrays.states, rows[places]), self._episode_keys
                episodes = episode_numbers(keys[rows[places]], states, seats)
                abilities(self.agents[number]).game_over(
                    Ends.of(self.game, states, seats, episodes)
                )

    @cached_property
    def _turns(self) -> dict[int, tuple[Agent, CompiledTurn | None]]:
        """For each agent that the drivers do not play themselves."""
        return {
            number: (agent, abilities(agent).compiled_turn(self.game))
            for number, agent in enumerate(self.agents)
            if agent is not None and self._arrays.players[number] == Player.PYTHON
        }

    def _part(self, start: int, stop: int) -> RunnerArrays:
        part = RunnerArrays(*(array[start:stop] for array in self._arrays))
        return part._replace(players=self._arrays.players, starts=self._arrays.starts)

    def _go_on(self, start: int, stop: int) -> bool:
        log = self.log.arrays
        if stop - start < len(log.deals):
            log = MoveArrays(*(array[start:stop] for array in log))
        if (NOBODY, start) not in self._compiled:
            part, go_on = self._part(start, stop), with_heuristic(self.game, drivers.go_on)
            self._compiled[NOBODY, start] = partial(bound_once(go_on, part, log), part)
        return bool(self._compiled[NOBODY, start](log))

    def _take_turn(self, turn: CompiledTurn, number: int, start: int, stop: int) -> bool:
        if (number, start) not in self._compiled:
            self._compiled[number, start] = turn(number, self._part(start, stop))
        return bool(self._compiled[number, start]())
