"""A decision that a person owes: its timer, its hints and its answer."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any

from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError, quoted
from touchline.play.game_loop.seated_player import SeatedPlayers
from touchline.play.presenters.base import Json
from touchline.play.rooms.room import Room
from touchline.play.threads import in_thread

TAKE_BACK: list[Any] = []
"""In place of an answer's actions."""
_TICK = 0.05
_log = logging.getLogger(__name__)


class Question:
    """`number` counts this seat's questions alone; a count of all would show the others'."""

    def __init__(self, room: Room, seated: SeatedPlayers, number: int) -> None:
        self._room, self._seated = room, seated
        self.seat, self.number = seated.seat, number
        self._asked = seated.question()
        self._limit = seated.presenter.time_limit(seated.seat_view())
        self._started = time.monotonic()
        self._hints: dict[str, Json] = {}
        self._thinking: asyncio.Task[None] | None = None
        self.answer: asyncio.Future[list[Any]] = asyncio.get_running_loop().create_future()

    def _timer(self) -> Json | None:
        if self._limit is None:
            return None
        seconds = self._limit[0]
        return {"of": seconds, "left": max(self._started + seconds - time.monotonic(), 0)}

    def message(self) -> Json:
        return {**self._asked, "ask": self.number, "timer": self._timer()}

    async def answered(self) -> list[Any]:
        while self._limit is not None and not self.answer.done():
            left = self._started + self._limit[0] - time.monotonic()
            if left <= 0 and self._thinking is None:
                self.answer.set_result([self._limit[1]])
            await asyncio.wait([self.answer], timeout=max(left, _TICK))
        return await self.answer

    def hint(self, name: str, load: Callable[[str], Agent]) -> None:
        """The timer stands still while the agent thinks, which each does once a question."""
        if name not in self._room.agents:
            raise OptionError(f"no agent {quoted(name)} is on offer")
        if name in self._hints:
            self._send_hint(self._hints[name])
        elif self._thinking is None:
            self._thinking = asyncio.create_task(self._think(name, load))

    async def _think(self, name: str, load: Callable[[str], Agent]) -> None:
        began, presenter = time.monotonic(), self._seated.presenter
        env, seat_view = self._seated.env.clone(), self._seated.seat_view()
        try:
            self._hints[name] = await in_thread(
                lambda: {"agent": name, **presenter.hint(env, seat_view, load(name), self.number)},
                compiling=lambda: self._send_hint({"text": "Compiling, once…", "busy": True}),
            )
        except Exception:  # a user's agent can raise anything
            _log.exception("agent %s failed to give a hint", name)
            self._hints[name] = {"text": f"{name} failed; the terminal says why."}
        self._started += time.monotonic() - began
        self._thinking = None
        self._send_hint(self._hints[name])

    def _send_hint(self, hint: Json) -> None:
        if not self.answer.done():
            timer = None if hint.get("busy") else self._timer()
            self._room.send(self.seat, "hint", {**hint, "ask": self.number, "timer": timer})
