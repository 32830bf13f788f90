"""An agent as a user writes it: a name and then settings, as in `search,simulations=2000`."""

import os
import re
from typing import Any, NamedTuple, Self

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.commands import is_command, refuse_disarmed
from touchline.envs.core.support.config_file import value_of

MAX_SPEC_LENGTH = 8192
_SETTING_COMMA = re.compile(r",(?![^=]*\.(?:npz|zip|py:\w+)\s*(?:,|$))", re.IGNORECASE)
"""A comma that is not inside the path of a policy, a model or a Python file."""


class AgentSpec(NamedTuple):
    name: str
    settings: tuple[str, ...]

    @classmethod
    def parse(cls, text: str | os.PathLike[str]) -> Self:
        if isinstance(text, os.PathLike) and (os.path.isdir(text) or is_command(os.fspath(text))):
            text = os.path.join(os.curdir, text)  # `Path` drops the dot of `./expert`
        if len(text := os.fspath(text)) > MAX_SPEC_LENGTH:
            raise OptionError(
                f"agent {quoted(text)} is over the limit of {MAX_SPEC_LENGTH:,} characters"
            )
        refuse_disarmed(text)
        if is_command(text):  # its commas are its own
            return cls(text.strip(), ())
        parts = _SETTING_COMMA.split(text.strip())
        end = 1 + max((n for n, part in enumerate(parts) if "=" not in part), default=0)
        end = end if os.path.isdir(",".join(parts[:end]).strip()) else 1  # a folder may have commas
        return cls(",".join(parts[:end]).strip(), tuple(parts[end:]))

    def __str__(self) -> str:
        return ",".join([self.name, *self.settings])


def settings_of(spec: AgentSpec) -> dict[str, Any]:
    settings = {}
    for pair in spec.settings:
        key, equals, value = pair.partition("=")
        if not equals or key.strip() in settings:
            raise OptionError(f"agent {quoted(spec.name)}: give each setting once, as key=value")
        settings[key.strip()] = value_of(value)
    return settings
