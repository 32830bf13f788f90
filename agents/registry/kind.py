"""What every kind of agent has. A new one is a subclass, and a line in `KINDS`."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from touchline.agents.abilities import Abilities
from touchline.agents.fingerprints import Fingerprint
from touchline.agents.fingerprints.files import file_fingerprint
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError, TouchlineError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.commands import Command

Factory = Callable[..., Agent]
"""Takes the game, and the agent's settings as keywords."""


@dataclass(frozen=True)
class AgentKind(ABC):
    """One way to name an agent. An instance is an agent that is named, and not yet loaded."""

    name: str
    settings: dict[str, Any]
    forms: ClassVar[tuple[str, ...]] = ()
    """How such an agent is written, for `--help` and for refusals."""

    @staticmethod
    @abstractmethod
    def claims(name: str) -> bool:
        """Whether a name, without its settings, is of this kind."""

    @abstractmethod
    def factory(self) -> Factory: ...

    def is_trusted(self) -> bool:
        """Whether it runs our code alone. A tournament plays any other apart from the games."""
        return False

    def command(self) -> Command | None:
        """The program that it is, if it is not Python."""
        return None

    def may_remember_deals(self) -> bool:
        """Whether a tournament must give it another process for each of its seats in a deal."""
        return not self.is_trusted()

    def chunk_size(self) -> int:
        """The most games at once, if it is not trusted. A trusted agent is loaded and asked."""
        return Abilities.chunk_size

    def files(self) -> list[str]:
        """What it is loaded from. A tournament sends those that its name or a setting spells."""
        return []

    def read_files(self) -> list[bytes]:
        """The content of `files`, checked as far as that runs none of the user's code."""
        return [Path(path).read_bytes() for path in self.files()]

    def policies_inside(self) -> list[Path] | None:
        """The policy files that enter a tournament in its place, if it is a folder."""
        return None

    def policy_files(self) -> list[Path]:
        """Those whose headers say which version of a game it plays."""
        return []

    def code_fingerprint(self) -> Fingerprint:
        """Of the user's code that it names."""
        return {}

    def fingerprint(self) -> Fingerprint:
        """Of all that fixes how it plays, besides its name."""
        return file_fingerprint(self.files()) | self.code_fingerprint()

    def load(self, game: AnyGame) -> Agent:
        name, factory = quoted(self.name), self.factory()
        try:
            inspect.signature(factory).bind(game, **self.settings)
        except TypeError as mismatch:
            raise OptionError(f"agent {name}: {mismatch}") from None
        try:
            made = factory(game, **self.settings)
        except TouchlineError:
            raise
        except (Exception, SystemExit) as failure:
            raise OptionError(f"agent {name} failed to start: {failure!r}") from failure
        if not callable(made):
            raise OptionError(f"the factory {name} must return a function, not {quoted(made)}")
        return made
