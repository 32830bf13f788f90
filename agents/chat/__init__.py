"""A language model as an agent."""

import json
import os
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from touchline.agents.abilities import Abilities
from touchline.agents.chat import prompts
from touchline.agents.chat.prompts import QUESTION, Message
from touchline.agents.chat.requests import in_order
from touchline.agents.memory import Memories
from touchline.agents.views import Views
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.validation import flag, path_of, whole_number

MAX_RETRIES, MAX_MEMORY, MAX_CONCURRENCY = 100, 10_000, 512
_AFTER_SILENCE = "Your reply was empty. Answer with one move."
_LOG_START = b'{"episode": '


@dataclass
class _Decision:
    """One row's talk with the model. Its thread changes nothing else."""

    row: int
    chat: list[Message]
    question: Message
    attempts: list[tuple[str, str, str | None]] = field(default_factory=list)
    """What was asked, the reply, and why that was misread."""
    is_dropped: bool = False


class ChatAgent(Abilities):
    """A language model as an agent, which reads each decision as text and answers in words.

    Args:
        model: A function from a list of chat messages to the text of a reply.
        retries: How often to ask again after a reply that is empty, `None` or no legal move.
        memory: How many of the seat's last decisions in this game the chat holds.
        log: A file to which each reply is added, as a line of JSON.
        compact: Whether each view is written in few tokens.
        concurrency: How many games' requests may be under way at once. Above 1, `model` is called
            from that many threads.
    """

    replies: int
    """How many replies the model has given."""
    misread: int
    """How many of them chose no legal move."""
    given_up: int
    """The decisions that ran out of retries, and were left to `on_illegal`."""

    fits_playouts = False

    def __init__(
        self,
        model: Callable[[list[Message]], str | None],
        retries: int = 1,
        memory: int = 0,
        log: str | os.PathLike[str] | None = None,
        compact: bool = False,
        concurrency: int = 1,
    ) -> None:
        if not callable(model):
            raise OptionError(f"model must be a function of the messages, not {quoted(model)}")
        self._model = model
        self._retries = whole_number("retries", retries, 0, MAX_RETRIES)
        self._memory = whole_number("memory", memory, 0, MAX_MEMORY)
        self._log = None if log is None else path_of("a chat's log", log).absolute()
        self._compact = flag("compact", compact)
        self._concurrency = checked_concurrency(concurrency)
        self.chunk_size = self._concurrency  # more games would wait, and run out the move's clock
        self._chats = Memories[list[Message]](list)
        self.replies = self.misread = self.given_up = 0
        self._check_log()

    def __repr__(self) -> str:
        return f"chat with {getattr(self._model, '__name__', type(self._model).__name__)}"

    def __call__(self, views: Views) -> list[str]:
        system = {"role": "system", "content": prompts.system_prompt(views.game, self._compact)}
        decisions = [
            _Decision(
                row, chat, {"role": "user", "content": prompts.prompt(views, row, self._compact)}
            )
            for row, chat in enumerate(self._chats.of(views))
        ]
        unrecorded, replies = deque(decisions), []
        try:
            decide = partial(self._decide, views, system)
            with closing(in_order(decide, decisions, self._concurrency)) as decided:
                for decision in decided:
                    self._record(views, unrecorded.popleft())
                    replies.append(self._conclude(decision))
        finally:
            for decision in unrecorded:
                decision.is_dropped = True
            for decision in unrecorded:  # the replies that came before an error stay in the log
                self._record(views, decision)
        return replies

    def _decide(self, views: Views, system: Message, decision: _Decision) -> None:
        messages = [system, *decision.chat, decision.question]
        while len(decision.attempts) <= self._retries and not decision.is_dropped:
            reply = self._ask(messages)
            _, fault = prompts.read(views, decision.row, reply)
            decision.attempts.append((messages[-1]["content"], reply, fault))
            if fault is None:
                return
            if said := _turn_of(reply):
                moves = prompts.legal_moves_in(decision.question["content"])
                again = f"That was not understood: {fault}\n{moves}\n{QUESTION}"
            else:
                asked = messages.pop()["content"].removesuffix(f"\n{_AFTER_SILENCE}")
                again = f"{asked}\n{_AFTER_SILENCE}"
            messages += [*said, {"role": "user", "content": again}]

    def _conclude(self, decision: _Decision) -> str:
        chat, (_, reply, fault) = decision.chat, decision.attempts[-1]
        self.given_up += fault is not None
        if said := _turn_of(reply):
            chat += [decision.question, *said]
        del chat[: max(0, len(chat) - 2 * self._memory)]
        return reply

    def _ask(self, messages: list[Message]) -> str:
        reply = self._model([dict(message) for message in messages])
        if not isinstance(reply, str | None):
            raise OptionError(f"a chat's model must return text, not {quoted(reply)}")
        return reply or ""

    def _check_log(self) -> None:
        """Refuse a bad path before any game, and a file that lines of JSON would spoil."""
        self._append("")
        if self._log is not None and self._log.is_file():
            with self._log.open("rb") as file:
                if not _LOG_START.startswith(file.read(len(_LOG_START))):
                    raise OptionError(f"{str(self._log)!r} is not a chat's log; name another file")

    def _record(self, views: Views, decision: _Decision) -> None:
        where = {"episode": int(views.episode[decision.row]), "seat": int(views.seat[decision.row])}
        for attempt, (prompt, reply, fault) in enumerate(decision.attempts):
            self.replies += 1
            self.misread += fault is not None
            line = {**where, "attempt": attempt, "prompt": prompt, "reply": reply, "misread": fault}
            self._append(json.dumps(line) + "\n")

    def _append(self, text: str) -> None:
        """In one write, so that the workers of a tournament can share the file."""
        if self._log is None:
            return
        try:
            with self._log.open("ab", buffering=0) as file:
                file.write(text.encode())
        except OSError as failure:
            raise OptionError(f"cannot write {str(self._log)!r}: {failure.strerror}") from None

    def counts(self) -> dict[str, int]:
        """`replies`, `misread` and `given_up`, by name."""
        return {"replies": self.replies, "misread": self.misread, "given_up": self.given_up}


def _turn_of(reply: str) -> list[Message]:
    """Some providers refuse a chat with an empty turn, or with two of the user's in a row."""
    return [{"role": "assistant", "content": reply}] if reply.strip() else []


def checked_concurrency(concurrency: object) -> int:
    return whole_number("concurrency", concurrency, 1, MAX_CONCURRENCY)
