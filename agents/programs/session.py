"""One run of a program, from its greeting to its exit."""

import contextlib
import os
import queue
import threading
import weakref
from collections.abc import Iterator
from typing import Any, TypeAlias

from touchline.agents.ends import Ends
from touchline.agents.programs import protocol
from touchline.agents.programs.protocol import Dialogue, GarbageError, TimeLimits
from touchline.agents.views import Views
from touchline.envs.core.errors import ActionError, OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.commands import Command
from touchline.envs.core.support.processes import (
    DiedError,
    ErrorOutput,
    LateError,
    Supervised,
    next_message,
)

GREETING_SECONDS = 60
_EXIT_SECONDS = 2
_Outbox: TypeAlias = "queue.SimpleQueue[tuple[str, bool] | None]"
"""Lines, each with whether a reply is due; and then `None`."""


def _converse(process: Supervised, outbox: _Outbox, replies: "queue.SimpleQueue[bytes]") -> None:
    """In a thread, as a write may block too. It reads only what is due, so a flood stops itself."""
    with process.stdout:
        with contextlib.suppress(OSError), process.stdin:
            while message := outbox.get():
                line, is_question = message
                with contextlib.suppress(OSError):  # the reply will show that it has ended
                    process.stdin.write(f"{line}\n".encode())
                    process.stdin.flush()
                if is_question:
                    replies.put(process.stdout.readline(protocol.MAX_LINE_BYTES + 1))
        process.stdout.read(protocol.MAX_LINE_BYTES)  # a last print must not break its exit


def _close(process: Supervised, outbox: _Outbox, owner: int) -> None:
    if os.getpid() == owner:
        outbox.put(None)
        process.kill(_EXIT_SECONDS)


class Session:
    """After a `DiedError`, a `LateError` or a `GarbageError`, the program is no longer running."""

    def __init__(
        self, command: Command, game: AnyGame, limits: TimeLimits, errors: ErrorOutput | None = None
    ) -> None:
        self._process, self._owner = Supervised(command.resolved(), errors=errors), os.getpid()
        self._outbox: _Outbox = queue.SimpleQueue()
        self._replies = queue.SimpleQueue[bytes]()
        ends = self._process, self._outbox
        threading.Thread(target=_converse, args=[*ends, self._replies], daemon=True).start()
        self.close = weakref.finalize(self, _close, *ends, self._owner)
        """Closes its input, and kills it unless it then exits."""
        try:
            with self._killed_on_failure():
                reply = self._exchange(protocol.greeting(game, limits), GREETING_SECONDS)
                self._dialogue = Dialogue(game, reply)
        except GarbageError as flaw:
            raise OptionError(str(flaw)) from None
        except LateError as silence:
            raise OptionError(
                f"it did not answer the greeting within {GREETING_SECONDS} s; "
                "end each reply with a newline, and flush it"
            ) from silence
        self.wants_text = self._dialogue.wants_text

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_running(self) -> bool:
        """A fork's copy has no thread to talk through."""
        return self.close.alive and self._owner == os.getpid()

    @contextlib.contextmanager
    def _killed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except ActionError:
            raise
        except BaseException:  # even after Ctrl-C, the next line may answer the last question
            self._process.kill()
            self.close()
            raise

    def _exchange(self, line: str, seconds: float) -> bytes:
        self._outbox.put((line, True))
        if not (reply := next_message(self._replies, seconds)):
            raise DiedError(self._process.kill())
        return reply

    def question(self, views: Views) -> str:
        """Apart from `ask`, so that writing it is not on the program's clock."""
        return self._dialogue.decide(views)

    def ask(self, question: str, seconds: float) -> list[Any]:
        with self._killed_on_failure():
            return self._dialogue.actions(self._exchange(question, seconds))

    def tell(self, ends: Ends) -> None:
        self._outbox.put((self._dialogue.end(ends), False))
