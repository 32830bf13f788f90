"""A program as an agent, wherever a failure is to stop the caller and not to forfeit a game."""

import threading
from typing import Any

from touchline.agents.abilities import Abilities
from touchline.agents.ends import Ends
from touchline.agents.programs.protocol import GarbageError, TimeLimits
from touchline.agents.programs.session import Session
from touchline.agents.views import Views
from touchline.envs.core.errors import ActionError, OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.commands import Command
from touchline.envs.core.support.processes import DiedError, LateError

PATIENCE_SECONDS = 60
"""For a reply, and one more for each of its decisions."""


class Program(Abilities):
    """It is started again if it is called after `close` or a failure, or as a copy."""

    fits_playouts = False

    def __init__(self, command: Command, game: AnyGame) -> None:
        self._command, self._game, self._lock = command, game, threading.Lock()
        self._session: Session | None = None
        self.reads_history = self._running().wants_text

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_session": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    @property
    def _subject(self) -> str:
        return f"agent {quoted(str(self._command))}"

    def _running(self) -> Session:
        if self._session is None or not self._session.is_running:
            try:
                self._session = Session(self._command, self._game, TimeLimits())
            except DiedError as end:
                raise OptionError(f"cannot load {self._subject}: it ended with {end}") from None
            except OptionError as refusal:
                raise OptionError(f"cannot load {self._subject}: {refusal}") from refusal.__cause__
        return self._session

    def __call__(self, views: Views) -> list[Any]:
        with self._lock:
            session, seconds = self._running(), PATIENCE_SECONDS + len(views)
            try:
                return session.ask(session.question(views), seconds)
            except DiedError as end:
                cause = f"it ended with {end}"
            except LateError:
                cause = f"it gave no reply within {seconds:,} s"
            except (GarbageError, ActionError) as flaw:
                cause = str(flaw)
        raise ActionError(f"{self._subject} failed: {cause}")

    def game_over(self, ends: Ends) -> None:
        if self._session is not None and self._session.is_running:
            self._session.tell(ends)

    def close(self) -> None:
        if self._session is not None:
            self._session.close()
