"""Errors for bad input. Whatever raises one has changed nothing."""

import difflib
import reprlib
from collections.abc import Iterable

_MOST_BITS = 2000
"""Python may refuse to write a longer number in decimal."""


class _ShortRepr(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        if x.bit_length() > _MOST_BITS:
            return f"a number of {x.bit_length():,} bits"
        return super().repr_int(x, level)


_short = _ShortRepr()
_short.maxstring = _short.maxother = 60
_short.maxlevel = 3


class TouchlineError(ValueError):
    """The base class of all errors for bad input. The message names the cause."""


class OptionError(TouchlineError):
    """An unknown or impossible option, argument or config file."""


class ActionError(TouchlineError):
    """An action that is malformed or not legal now."""


class PositionError(TouchlineError):
    """A position that is malformed or cannot arise."""


class OrderError(TouchlineError, RuntimeError):
    """A call before `reset`, or after the game's end."""


class DivergenceError(TouchlineError):
    """A training run whose settings have driven its network out of control."""


def shortened(text: str, limit: int = 300) -> str:
    """`text` with its middle cut, if it is over `limit`."""
    return text if len(text) <= limit else f"{text[: limit // 2]}...{text[3 - limit // 2 :]}"


def quoted(value: object) -> str:
    """A user's value for a message: short, and on one line."""
    return shortened(" ".join(_short.repr(value).split()))


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: its likely meaning, or else the choices."""
    choices = list(known)
    close = difflib.get_close_matches(word[:100], choices, n=1)
    if close:
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(choices[:20])}{', ...' if len(choices) > 20 else ''}"
