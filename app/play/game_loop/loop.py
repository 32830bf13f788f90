"""The task that runs a room's game: it asks people and agents in turn, and tells the table."""

import asyncio
import functools
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from touchline.agents.views import Agent, Views, actions_of
from touchline.arena.replay import Replay
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.errors import ActionError
from touchline.envs.core.game import AnyGame, copy_of
from touchline.play.game_loop.pacing import Pacer
from touchline.play.game_loop.question import TAKE_BACK, Question
from touchline.play.game_loop.seated_player import Beat, Sitting, single_moves
from touchline.play.requests import Order
from touchline.play.rooms.lobby import Menu
from touchline.play.rooms.room import Connection, Refusal, Room
from touchline.play.threads import in_thread

_log = logging.getLogger(__name__)


def deal(game: AnyGame, seed: int) -> GameEnv:
    env = GameEnv(game)
    env.reset(seed=seed)
    return env


class Dealer:
    def __init__(self, room: Room, menu: Menu, seeds: Iterator[int]) -> None:
        self.room, self._menu, self._seeds = room, menu, seeds
        self._game = room.presenter.game
        self._asked = Counter[int]()
        self._question: Question | None = None
        self._sitting: Sitting | None = None
        self._adviser = functools.cache(lambda name: menu.load(name, self._game))
        self._start()

    def _start(self) -> None:
        self._seed = next(self._seeds)
        self.room.clear_table()
        self.room.announce("preparing")
        self._task = asyncio.create_task(self._run())

    def close(self) -> None:
        self._task.cancel()
        for connection in self.room.connections:
            connection.send("closed", {"text": "This table has been closed."})
            connection.outbox.put_nowait(None)

    def connect(self, token: str | None) -> Connection:
        connection = self.room.connect(token)
        if question := self._open_question(connection):
            connection.send("ask", question.message())
        return connection

    def _open_question(self, connection: Connection) -> Question | None:
        question = self._question
        if question is None or question.seat != connection.viewer or question.answer.done():
            return None
        return question

    def obey(self, connection: Connection, order: Order) -> None:
        if order.type in ("move", "take_back", "hint"):
            self._answer(connection, order)
            return
        room = self.room
        if not connection.is_host:
            raise Refusal(403, "only the person who opened the table can do that")
        if order.type == "again":
            if room.status not in ("over", "failed"):
                raise Refusal(409, "the game is not over yet")
            self._start()
            return
        if order.type == "pace":
            room.pace = order.pace
        else:
            room.paused = order.type == "pause" and not room.people
        room.announce()

    def _answer(self, connection: Connection, order: Order) -> None:
        question = self._open_question(connection)
        if question is None or question.number != order.ask or self._sitting is None:
            raise ActionError("it is not your move")
        if order.type == "hint":
            question.hint(order.agent, self._adviser)
        elif order.type == "move":
            question.answer.set_result(self._sitting.actions_for(order.move))
        elif question.message()["take_back"]:
            question.answer.set_result(TAKE_BACK)
        else:
            raise ActionError("there is nothing to take back")

    async def replay(self) -> str:
        if self.room.status != "over" or self._sitting is None:
            raise Refusal(
                409, "a replay gives every card away, so it waits for the end of the game"
            )
        names = [seat.name or "" for seat in self.room.seats]
        replay = await in_thread(Replay.of, self._game, self._seed, self._sitting.actions, names)
        return replay.to_json()

    def _prepare(self) -> dict[int, Agent]:
        """Compile everything now: a wait at an agent's first reaction would give it away."""
        presenter, env = self.room.presenter, deal(self._game, 0)
        env.describe()
        for action in members(env.records[0]["legal"])[:1]:
            list(single_moves(presenter, copy_of(env.records), action))
        presenter.warm_up()
        agents = {}
        for number, seat in enumerate(self.room.seats):
            if seat.agent is not None:
                agents[number], views = self._menu.load(seat.agent, self._game), Views.of(env)
                if self._menu.is_baseline(seat.agent):  # a user's agent might remember it
                    agents[number](views)
        return agents

    async def _until(self, ready: Callable[[], object]) -> None:
        while not ready():
            self.room.changed.clear()
            await self.room.changed.wait()

    async def _run(self) -> None:
        room = self.room
        try:
            agents = await in_thread(self._prepare, compiling=lambda: room.announce("compiling"))
            if not room.is_full:
                room.announce("waiting")
            await self._until(lambda: room.is_full and room.connections)
            room.announce("playing")
            await self._play(agents)
            room.announce("over")
        except Exception:  # a user's agent can raise anything, and its words may show its hand
            _log.exception("a game of %s stopped", self._game.name)
            room.announce("failed")

    async def _play(self, agents: dict[int, Agent]) -> None:
        room, pacer = self.room, Pacer(self.room)
        sitting = self._sitting = Sitting(room.presenter, deal(self._game, self._seed), room.people)
        luck = {seat: np.random.default_rng([self._seed, seat]) for seat in agents}

        def agent_moves(seat: int) -> list[Beat]:
            views = Views.of(sitting.env, int(luck[seat].integers(2**64, dtype=np.uint64)))
            action = actions_of(agents[seat], views)[0]
            return sitting.play(action if self._game.vector else int(action))

        def person_moves(actions: list[Any]) -> list[Beat]:
            if actions is TAKE_BACK:
                return sitting.take_back()
            return [b for action in actions if not sitting.env.over for b in sitting.play(action)]

        await pacer.tell(await in_thread(sitting.opening))
        while not sitting.env.over:
            await self._until(lambda: room.connections and not room.paused)
            if sitting.seat in agents:
                await pacer.tell(await in_thread(agent_moves, sitting.seat))
            else:
                await pacer.wait()
                await pacer.tell(await in_thread(person_moves, await self._ask(sitting)))

    async def _ask(self, sitting: Sitting) -> list[Any]:
        seat = sitting.seat
        self._asked[seat] += 1
        self._question = Question(self.room, sitting, self._asked[seat])
        self.room.send(seat, "ask", self._question.message())
        actions = await self._question.answered()
        self.room.send(seat, "answered", {})
        return actions
