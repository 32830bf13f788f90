"""A decision that a person owes: its timer, its hints and its answer."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any

from touchline.envs.core.errors import OptionError, quoted
from touchline.play.game_loop.hints import Adviser, Coach
from touchline.play.game_loop.seated_player import SeatedPlayers
from touchline.play.presenters.base import Json
from touchline.play.presenters.single_moves import legal_in
from touchline.play.rooms.room import Room
from touchline.play.threads import in_thread

TAKE_BACK: list[Any] = []
"""In place of an answer's actions."""
_TICK = 0.05
_log = logging.getLogger(__name__)


class Question:
    """`number` counts this seat's questions alone; a count of all would show the others'."""

    def __init__(self, room: Room, seated: SeatedPlayers, coach: Coach, number: int) -> None:
        self._room, self._seated, self._coach = room, seated, coach
        self.seat, self.number = seated.seat, number
        self._asked = {**seated.question(), "last_spots": room.seats[self.seat].last_spots}
        self._limit = seated.presenter.time_limit(seated.seat_view())
        self._spent = 0.0
        self._hints: dict[str, Json] = {}
        self._thinking: asyncio.Task[None] | None = None
        self.answer: asyncio.Future[list[Any]] = asyncio.get_running_loop().create_future()

    def _timer(self) -> Json | None:
        if self._limit is None:
            return None
        return {"of": self._limit[0], "left": max(self._limit[0] - self._spent, 0)}

    def message(self) -> Json:
        return {**self._asked, "ask": self.number, "timer": self._timer()}

    async def answered(self) -> list[Any]:
        """The timer stands still for a hint, and while the seat has no connection."""
        while self._limit is not None and not self.answer.done():
            began = time.monotonic()
            await asyncio.wait([self.answer], timeout=_TICK)
            if self._thinking is None and not self._room.is_away(self.seat):
                self._spent += time.monotonic() - began
            if self._spent >= self._limit[0]:
                # A connection can be dead for a long time before anything says so.
                if not await self._room.responds(self.seat):
                    self._spent = 0.0
                elif not self.answer.done():
                    self.answer.set_result([self._limit[1]])
        return await self.answer

    def hint(self, name: str, load: Callable[[str], Adviser]) -> None:
        """Each agent thinks once a question."""
        if name not in self._room.agents:
            raise OptionError(f"no agent {quoted(name)} is on offer")
        if len(legal := legal_in(self._seated.records)) == 1:
            label = self._seated.presenter.label(self._seated.seat_view(), legal[0])
            self._send_hint({"text": f"{label}, or go back.", "action": legal[0]})
        elif name in self._hints:
            self._send_hint(self._hints[name])
        elif self._thinking is None:
            self._thinking = asyncio.create_task(self._think(name, load))

    async def _think(self, name: str, load: Callable[[str], Adviser]) -> None:
        env = self._seated.env.clone()
        try:
            self._hints[name] = await in_thread(
                lambda: {"agent": name, **self._coach.hint(env, load(name), self.number)},
                compiling=lambda: self._send_hint({"text": "Compiling, once…", "busy": True}),
            )
        except Exception:  # a user's agent can raise anything
            _log.exception("agent %s failed to give a hint", name)
            self._hints[name] = {"text": f"{name} failed; the terminal says why."}
        self._thinking = None
        self._send_hint(self._hints[name])

    def _send_hint(self, hint: Json) -> None:
        if not self.answer.done():
            timer = None if hint.get("busy") else self._timer()
            self._room.send(self.seat, "hint", {**hint, "ask": self.number, "timer": timer})
