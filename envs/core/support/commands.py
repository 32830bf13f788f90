"""A program that the user names as `cmd:PROGRAM ARGUMENT...`. No file can run one."""

import shlex
import shutil
from dataclasses import dataclass
from typing import Any, Self

from touchline.envs.core.errors import OptionError, quoted

_PREFIX, _FROM_A_FILE = "cmd:", "(from a file) "
_RUN_BY_A_SHELL = (".bat", ".cmd")


def is_command(text: str) -> bool:
    return text.lstrip().casefold().startswith(_PREFIX)


@dataclass(frozen=True)
class Command:
    """Only code can make one, so a setting that a file gives to a factory never is one."""

    words: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Quotes and backslashes group words as in a POSIX shell. Nothing is expanded."""
        try:
            words = shlex.split(text.lstrip()[len(_PREFIX) :])
        except ValueError as flaw:
            raise OptionError(f"cannot split {quoted(text)} into words: {flaw}") from None
        if not words or "\0" in text:
            raise OptionError(f"{quoted(text)} names no program; write it as 'cmd:node bot.js'")
        return cls(tuple(words))

    def __str__(self) -> str:
        return _PREFIX + shlex.join(self.words)

    def resolved(self) -> list[str]:
        """The words, with the path of the program that they would run."""
        program, *arguments = self.words
        if (path := shutil.which(program)) is None:
            raise OptionError(
                f"there is no program {quoted(program)} to run; name an executable on the PATH "
                "or by its path, as in 'cmd:./bot' or 'cmd:python3 bot.py'"
            )
        if path.casefold().endswith(_RUN_BY_A_SHELL):
            raise OptionError(f"{quoted(program)} is a batch file, which only a shell can run")
        return [path, *arguments]


def disarmed(content: Any) -> Any:
    """What was read from a file, with a mark on each command so that it no longer is one.

    Such a file can still be read, as the plan of a run against a program must be.
    """
    if isinstance(content, dict):
        return {disarmed(key): disarmed(value) for key, value in content.items()}
    if isinstance(content, list):
        return [*map(disarmed, content)]
    return _FROM_A_FILE + content if isinstance(content, str) and is_command(content) else content


def refuse_disarmed(text: str) -> None:
    if text.startswith(_FROM_A_FILE):
        raise OptionError(
            f"a file names the program {quoted(text.removeprefix(_FROM_A_FILE))}, and no file may "
            "run one; give it on the command line"
        )
