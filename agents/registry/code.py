"""Agents that are a user's Python code: a language model, and a function that makes an agent."""

from touchline.agents.chat import ChatAgent, checked_concurrency
from touchline.agents.fingerprints import Fingerprint, code_fingerprint
from touchline.agents.registry.kind import AgentKind, Factory
from touchline.agents.registry.scripts import user_function
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame


def _chat_agent(
    game: AnyGame,
    model: str = "",
    retries: int = 1,
    memory: int = 0,
    log: str | None = None,
    compact: bool = False,
    concurrency: int = 1,
) -> Agent:
    if not isinstance(model, str) or ":" not in model:
        raise OptionError("chat needs model=package.module:function, from messages to text")
    reply = user_function(model, "model", "answers messages")
    return ChatAgent(reply, retries, memory, log, compact, concurrency)


class Chat(AgentKind):
    forms = ("chat,model=package.module:function",)

    @staticmethod
    def claims(name: str) -> bool:
        return name.casefold() == "chat"

    def factory(self) -> Factory:
        return _chat_agent

    def may_remember_deals(self) -> bool:
        """The model is elsewhere, and more processes would only keep fewer requests under way."""
        return False

    def chunk_size(self) -> int:
        return checked_concurrency(self.settings.get("concurrency", 1))

    def code_fingerprint(self) -> Fingerprint:
        return code_fingerprint(self.settings.get("model"))


class ImportedFactory(AgentKind):
    forms = ("package.module:factory", "FILE.py:factory")

    @staticmethod
    def claims(name: str) -> bool:
        return ":" in name or name.casefold().endswith(".py")

    def factory(self) -> Factory:
        if ":" not in self.name:
            raise OptionError(
                f"name a function in the file, as in {quoted(f'{self.name}:factory')}"
            )
        return user_function(self.name, "agent", "makes an agent")

    def code_fingerprint(self) -> Fingerprint:
        return code_fingerprint(self.name)
