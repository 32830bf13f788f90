"""The task that runs a room's game: it asks people and agents in turn, and tells the viewers."""

import asyncio
import contextlib
import functools
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from touchline.agents.abilities import abilities
from touchline.agents.ends import Ends
from touchline.agents.running.answers import answer_of
from touchline.agents.views import Agent, Views
from touchline.arena.chances import Chances
from touchline.arena.replay import Replay
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import ActionError
from touchline.envs.core.game import AnyGame
from touchline.play.game_loop.hints import Adviser, Coach
from touchline.play.game_loop.pacing import Pacer
from touchline.play.game_loop.question import TAKE_BACK, Question
from touchline.play.game_loop.seated_player import SeatedPlayers, Update, has_passed, stops_after
from touchline.play.presenters.single_moves import legal_in
from touchline.play.requests import Command
from touchline.play.rooms.lobby import Lobby
from touchline.play.rooms.room import Connection, Refusal, Room
from touchline.play.threads import in_thread

_log = logging.getLogger(__name__)


def deal(game: AnyGame, seed: int) -> GameEnv:
    env = GameEnv(game)
    env.reset(seed=seed)
    return env


class GameLoop:
    def __init__(self, room: Room, lobby: Lobby, seeds: Iterator[int]) -> None:
        self.room, self._lobby, self._seeds = room, lobby, seeds
        self._game = room.presenter.game
        self._asked = Counter[int]()
        self._question: Question | None = None
        self._seated: SeatedPlayers | None = None
        self._advisers: dict[str, Adviser] = {}
        self._start()

    def _adviser(self, name: str) -> Adviser:
        if name not in self._advisers:
            chances = Chances(self._game) if self._lobby.is_expert(name) else None
            self._advisers[name] = Adviser(name, self._lobby.load(name, self._game), chances)
        return self._advisers[name]

    def _start(self) -> None:
        self.room.clear_table()
        self.room.announce("preparing")
        self._task = asyncio.create_task(self._run(next(self._seeds)))

    def close(self) -> None:
        self._task.cancel()
        for connection in self.room.connections:
            connection.send("closed", {"text": "This room has been closed."})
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

    def handle(self, connection: Connection, command: Command) -> None:
        if command.type in ("move", "check", "take_back", "hint"):
            self._answer(connection, command)
            return
        room = self.room
        if command.type == "vacate":
            room.vacate(command.seat, connection)
            return
        if not connection.is_host:
            raise Refusal(403, "only the person who opened the room can do that")
        if command.type == "again":
            if room.status not in ("over", "failed"):
                raise Refusal(409, "the game is not over yet")
            self._start()
            return
        if command.type == "pace":
            room.pace = command.pace
        else:
            room.paused = command.type == "pause" and not room.people
        room.announce()

    def _answer(self, connection: Connection, command: Command) -> None:
        question = self._open_question(connection)
        if question is None or question.number != command.ask or self._seated is None:
            if command.type == "check":  # it was overtaken by the move
                return
            raise ActionError("it is not your move")
        if command.type == "hint":
            question.hint(command.agent, self._adviser)
        elif command.type == "check":
            objection = self.room.presenter.objection(self._seated.records, command.move)
            connection.send("checked", {"ask": question.number, "objection": objection})
        elif command.type == "move":
            question.answer.set_result(self._seated.actions_for(command.move))
            seat = self.room.seats[question.seat]
            seat.last_spots = command.move.spots or seat.last_spots
        elif question.message()["take_back"]:
            question.answer.set_result(TAKE_BACK)
        else:
            raise ActionError("there is nothing to take back")

    def _prepare(self) -> dict[int, Agent]:
        """Compile everything now: a wait at an agent's first reaction would give it away."""
        presenter, env = self.room.presenter, deal(self._game, 0)
        env.describe()
        for action in legal_in(env.records)[:1]:
            stops_after(presenter, env.records, action)
        presenter.warm_up()
        agents = {}
        for number, seat in enumerate(self.room.seats):
            if seat.agent is not None:
                agents[number], views = self._lobby.load(seat.agent, self._game), Views.of(env)
                if self._lobby.is_trusted(seat.agent):  # a user's agent might remember it
                    agents[number](views)
        return agents

    async def _until(self, ready: Callable[[], object]) -> None:
        while not ready():
            self.room.changed.clear()
            await self.room.changed.wait()

    async def _run(self, seed: int) -> None:
        room, agents = self.room, dict[int, Agent]()
        try:
            agents = await in_thread(self._prepare, compiling=lambda: room.announce("compiling"))
            if not room.is_full:
                room.announce("waiting")
            await self._until(lambda: room.is_full and room.connections)
            room.announce("playing")
            await self._play(agents, seed)
            room.announce("over")
        except Exception:  # a user's agent can raise anything, and its words may show its hand
            _log.exception("a game of %s stopped", self._game.name)
            room.announce("failed")
        finally:
            advisers = [one.agent for one in list(self._advisers.values())]  # a hint may add one
            for agent in (*agents.values(), *advisers):
                with contextlib.suppress(RuntimeError):  # the server has stopped
                    asyncio.get_running_loop().run_in_executor(None, abilities(agent).close)

    async def _play(self, agents: dict[int, Agent], seed: int) -> None:
        room, pacer = self.room, Pacer(self.room)
        seated = self._seated = SeatedPlayers(room.presenter, deal(self._game, seed), room.people)
        coaches = {seat: Coach(room.presenter, seat) for seat in room.people}
        rngs = {seat: np.random.default_rng([seed, seat]) for seat in agents}

        def agent_moves(seat: int) -> list[Update]:
            views = Views.of(seated.env, int(rngs[seat].integers(2**64, dtype=np.uint64)))
            (action,), misread = answer_of(agents[seat], views)
            if misread and self._game.config.on_illegal == "raise":
                raise ActionError(misread[0])
            if misread:
                _log.warning("an agent forfeits a game of %s: %s", self._game.name, misread[0])
                return seated.forfeit("illegal: its reply named no legal move")
            return seated.play(action if self._game.vector else int(action))

        def person_moves(actions: list[Any]) -> list[Update]:
            if actions is TAKE_BACK:
                return seated.take_back()
            return [u for action in actions if not seated.env.over for u in seated.choose(action)]

        await pacer.tell(await in_thread(seated.opening))
        while not seated.env.over:
            await self._until(lambda: room.connections and not room.paused)
            if seated.seat in agents:
                await pacer.tell(await in_thread(agent_moves, seated.seat))
            else:
                await pacer.wait()
                answer = await self._ask(seated, coaches[seated.seat])
                await pacer.tell(await in_thread(person_moves, answer))
        if (passed := has_passed(self._game, seated.env.records)) is not None:
            room.count_attempt(passed)
        names = room.stored_names()
        played = self._game, seed, seated.actions, names, seated.forfeit_reason
        room.last_replay = functools.partial(Replay.of, *played)
        for seat, agent in agents.items():
            if (can := abilities(agent)).hears_ends:
                await in_thread(can.game_over, Ends.of_seat(seated.env, seat))

    async def _ask(self, seated: SeatedPlayers, coach: Coach) -> list[Any]:
        seat = seated.seat
        self._asked[seat] += 1
        self._question = Question(self.room, seated, coach, self._asked[seat])
        self.room.send(seat, "ask", self._question.message())
        actions = await self._question.answered()
        self.room.send(seat, "answered", {})
        return actions
