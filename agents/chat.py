"""A language model as an agent."""

import json
import os
from collections.abc import Callable

from touchline.agents.abilities import Abilities
from touchline.agents.memory import Memories
from touchline.agents.views import Views
from touchline.envs.core.errors import ActionError, OptionError, quoted
from touchline.envs.core.support.validation import path_of, whole_number

Message = dict[str, str]
"""A `role`, which is `system`, `user` or `assistant`, and its `content`."""
MAX_RETRIES, MAX_MEMORY = 100, 10_000
_HOW_TO_ANSWER = (
    "You play this game, and want to win. Answer each question with one move. If you reason first, "
    'end with a line that starts with "Move:" and holds only your move.'
)
_QUESTION = "Which one move do you choose?"
_AFTER_SILENCE = "Your reply was empty. Answer with one move."
_LOG_START = b'{"episode": '


class ChatAgent(Abilities):
    """A language model as an agent, which reads each decision as text and answers in words.

    Args:
        model: A function from a list of chat messages to the text of a reply.
        retries: How often to ask again after a reply that is empty, `None` or no legal move.
        memory: How many of the seat's last decisions in this game the chat holds.
        log: A file to which each reply is added, as a line of JSON.
    """

    chunk_size = 1  # it answers row by row, so several games would run out the move's clock
    replies: int
    """How many replies the model has given."""
    misread: int
    """How many of them chose no legal move."""
    given_up: int
    """The decisions that ran out of retries, and were left to `on_illegal`."""

    def __init__(
        self,
        model: Callable[[list[Message]], str | None],
        retries: int = 1,
        memory: int = 0,
        log: str | os.PathLike[str] | None = None,
    ) -> None:
        if not callable(model):
            raise OptionError(f"model must be a function of the messages, not {quoted(model)}")
        self._model = model
        self._retries = whole_number("retries", retries, 0, MAX_RETRIES)
        self._memory = whole_number("memory", memory, 0, MAX_MEMORY)
        self._log = None if log is None else path_of("a chat's log", log).absolute()
        self._chats = Memories[list[Message]](list)
        self.replies = self.misread = self.given_up = 0
        self._check_log()

    def __repr__(self) -> str:
        return f"chat with {getattr(self._model, '__name__', type(self._model).__name__)}"

    def __call__(self, views: Views) -> list[str]:
        system = {"role": "system", "content": f"{views.game.rules_text}\n\n{_HOW_TO_ANSWER}"}
        chats = self._chats.of(views)
        return [self._decide(views, row, system, chat) for row, chat in enumerate(chats)]

    def _decide(self, views: Views, row: int, system: Message, chat: list[Message]) -> str:
        view = views.describe(row, since_last_decision=True)
        question = {"role": "user", "content": f"{view}\n{_QUESTION}"}
        messages = [system, *chat, question]
        for attempt in range(1 + self._retries):
            reply = self._ask(messages)
            fault = _fault(views, row, reply)
            self.replies += 1
            self.misread += fault is not None
            self._record(views, row, attempt, messages[-1]["content"], reply, fault)
            # Some providers refuse a chat with an empty turn, or with two of the user's in a row.
            said = [{"role": "assistant", "content": reply}] if reply.strip() else []
            if fault is None:
                break
            if said:
                again = f"That was not understood: {fault}\n{view.splitlines()[-1]}\n{_QUESTION}"
            else:
                asked = messages.pop()["content"].removesuffix(f"\n{_AFTER_SILENCE}")
                again = f"{asked}\n{_AFTER_SILENCE}"
            messages += [*said, {"role": "user", "content": again}]
        else:
            self.given_up += 1
        chat += [question, *said] if said else []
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

    def _record(
        self, views: Views, row: int, attempt: int, prompt: str, reply: str, fault: str | None
    ) -> None:
        where = {"episode": int(views.episode[row]), "seat": int(views.seat[row])}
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


def _fault(views: Views, row: int, reply: str) -> str | None:
    """Why these words cannot be played."""
    try:
        action = views.parse_action(row, reply)
    except ActionError as refusal:
        return str(refusal)
    if isinstance(action, int) and not views.action_mask[row, action]:
        return f"{views.game.action_names[action]} is not legal now"
    return None
